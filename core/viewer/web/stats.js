// Where the time, tokens and money of some spans went.

const SLOWEST_SHOWN = 5;

const durationOf = (span) => span.duration;
const byTime = (groups) => groups.sort((a, b) => sum(b, durationOf) - sum(a, durationOf));

// Says where the span is, in terms of flows, rounds and agents.
function spanLink(trace, span) {
  const labels = [];
  for (const above of ancestorsOf(span).slice(1)) {
    if (above.type === 'iteration') labels.push(`${labels.pop() ?? ''} ${labelOf(above)}`);
    else if (above.type !== 'action') labels.push(labelOf(above));
  }
  const context = labels.slice(-3).map((label) => `${label} › `);
  return el('a.place', { href: trace.link(span) }, el('span.quiet', context), labelOf(span));
}

function errorCount(trace, spans) {
  const failed = spans.filter(hasFailed);
  return failed.length ? el('a.bad', { href: trace.link(failed[0]) }, failed.length) : '';
}

function timeMeter(group, groups) {
  const time = sum(group, durationOf);
  return meter(format.duration(time), time, sum(groups[0], durationOf), group[0].kind ?? 'other');
}

function modelTable(trace, turns) {
  const groups = byTime(groupBy(turns, (turn) => turn.model));
  const total = (group, column) => format.exact(sum(group, (turn) => turn[column]));
  return table(
    ['Model', '#Calls', '#Errors', '#Input', '#Cached', '#Output', '#Thinking', '#Cost', '#Time'],
    groups.map((group) => [
      group[0].model ?? 'unknown', format.exact(group.length), errorCount(trace, group),
      ...['input', 'cached', 'output', 'thinking'].map((part) => total(group, `${part}_tokens`)),
      format.cost(sum(group, (turn) => turn.cost)) || '—', timeMeter(group, groups),
    ]));
}

function toolTable(trace, calls) {
  const groups = byTime(groupBy(calls, (call) => call.name));
  return table(['Tool', '#Calls', '#Errors', '#Mean', '#Longest', '#Time'],
    groups.map((group) => {
      const longest = group.reduce((a, b) => (b.duration > a.duration ? b : a));
      return [
        group[0].name, format.exact(group.length), errorCount(trace, group),
        format.duration(sum(group, durationOf) / group.length),
        el('a', { href: trace.link(longest) }, format.duration(longest.duration)),
        timeMeter(group, groups),
      ];
    }));
}

function slowestTable(trace, spans) {
  const slowest = spans.filter((span) => span.kind)
    .sort((a, b) => b.duration - a.duration).slice(0, SLOWEST_SHOWN);
  return slowest.length > 1 && table(['Longest steps', '#Time'], slowest.map((span) => [
    spanLink(trace, span),
    meter(format.duration(span.duration), span.duration, slowest[0].duration, span.kind),
  ]));
}

function tokenCharts(trace, turns) {
  return el('.pair',
    turnChart(trace, 'Context', turns, [
      ['cached', 'model.faint', (turn) => turn.cached_tokens],
      ['new', 'model', (turn) => (turn.input_tokens ?? 0) - (turn.cached_tokens ?? 0)],
    ]),
    turnChart(trace, 'Output', turns, [
      ['thinking', 'model.faint', (turn) => turn.thinking_tokens],
      ['reply', 'model', (turn) => turn.output_tokens],
    ]));
}

function statsView(trace, spans, start, end) {
  const turns = spans.filter((span) => span.kind === 'model');
  const calls = spans.filter((span) => span.type === 'tool' || (span.kind && span.type !== 'llm'));
  return [
    end > start && section('Where the time went',
      timeChart(timeByKind(spans, start, end)), slowestTable(trace, spans)),
    turns.some(tokensOf) && section('Tokens per turn', tokenCharts(trace, turns)),
    turns.length > 0 && section('Models', modelTable(trace, turns)),
    calls.length > 0 && section('Tools', toolTable(trace, calls)),
  ];
}
