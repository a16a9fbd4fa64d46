// One span in full. SPAN is its node in the trace, and FULL has its long columns.

const OPENED_FILE_SIZE = 2e6;
// Longer instructions and arguments start folded, so that they do not bury what came of them.
const OPENED_INPUT_SIZE = 1500;

function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  el('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
}

// A file is fetched when it is unfolded.
function fileView(trace, { name, blob, size }, open) {
  const read = () => source.file(trace.run.id, blob);
  const body = el('');
  const view = fold([el('code', marked(name)), ' ', el('span.quiet', format.size(size)), ' ',
    button('Download', async () => save(name, await read()))], body, open);
  view.ontoggle = async () => {
    if (view.open && !body.firstChild) fill(body, textView(new TextDecoder().decode(await read())));
  };
  return view;
}

function filesView(trace, files) {
  const opens = (file) => file.size < OPENED_FILE_SIZE &&
    (files.length === 1 || Boolean(currentPlace().q));
  return files.length > 0 &&
    section('Files', files.map((file) => fileView(trace, file, opens(file))));
}

function tokenFacts(span) {
  const part = (count, what) => (count ? [`${format.exact(count)} ${what}`] : []);
  return [
    ...part(span.input_tokens, 'in'), ...part(span.cached_tokens, 'of them cached'),
    ...part(span.output_tokens, 'out'), ...part(span.thinking_tokens, 'thinking'),
  ].join(', ');
}

// The tools that a turn called are the spans after it, up to the next turn.
function callsView(trace, turn) {
  const siblings = turn.up?.children ?? [];
  const calls = [];
  for (let i = siblings.indexOf(turn) + 1; siblings[i]?.type === 'tool'; i++) {
    calls.push(siblings[i]);
  }
  return calls.length > 0 && section('Calls', facts(calls.map((call) => [
    el(hasFailed(call) ? 'a.bad' : 'a', { href: trace.link(call) }, call.name),
    el('code', call.gist ?? ''),
  ])));
}

function spanHeading(trace, span, full) {
  return el('section',
    el('nav.quiet', ancestorsOf(span).slice(-8).map((above) =>
      [el('a', { href: trace.link(above) }, labelOf(above)), ' › '])),
    el('h1', labelOf(span), el('span.pill', span.type), statusPill(trace.statusOf(span)),
      copyButton('Copy link', () => location.href)),
    facts([
      ['Time', `${format.duration(span.duration)}, from ${format.date(span.started)}`],
      [span.type === 'agent' ? 'Role' : 'Model', span.model],
      ['Tokens', tokenFacts(span)],
      ['Cost', format.cost(span.cost)],
      ['Sandbox', span.sandbox],
      ['Span', [`${span.seq} `, el('code.quiet', full.address)]],
    ]));
}

function detailsView(trace, span, full) {
  const part = (title, value, limit = Infinity) => {
    if (isEmpty(value)) return false;
    const content = el('', valueView(value));
    const open = sizeOf(value) < limit || Boolean(content.querySelector('mark'));
    return el('section', fold(el('h2', title), content, open));
  };
  return [
    spanHeading(trace, span, full),
    full.error && el('section.ending.failed', el('h2', 'Error'), textView(full.error)),
    part('Instruction', full.instruction, OPENED_INPUT_SIZE),
    part('Prompt', full.prompt),
    part('Arguments', full.args, full.results ? OPENED_INPUT_SIZE : Infinity),
    part('Thoughts', full.thoughts),
    part('Reply', full.reply),
    part('Results', full.results),
    span.type === 'llm' && callsView(trace, span),
    filesView(trace, full.files),
    span.children.length > 0 && statsView(trace, walk(span.children), span.started, span.end),
  ];
}
