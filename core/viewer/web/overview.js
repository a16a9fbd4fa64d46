// What a run opens on: how it ended, what went wrong on the way, and what it cost.

const PROBLEMS_SHOWN = 8;
// The shortest of the long outputs. More would push the rest of the overview out of sight.
const OUTPUTS_UNFOLDED = 2;
const ENDINGS = {
  failed: 'Failed in',
  running: 'Now in',
  paused: 'Paused in',
  interrupted: 'Interrupted in',
};

function endingView(trace) {
  const { culprit, run } = trace;
  if (!culprit && !run.error) return false;
  const canResume = source.isLive && ['paused', 'interrupted'].includes(run.status);
  return el('section', { className: `ending ${run.status}` },
    culprit && el('h2', ENDINGS[run.status] ?? 'Stopped in', ' ', spanLink(trace, culprit)),
    culprit?.gist && culprit.type !== 'llm' &&
      el('p.quiet', 'Called with ', el('code', printable(culprit.gist))),
    (run.error || culprit.error) && textView(run.error || culprit.error),
    canResume && el('p', 'Carry on with ', el('code', `kflow resume ${run.id}`)));
}

function outputsView({ outputs }) {
  const [verdicts, others] = splitOutputs(outputs);
  const isLong = ([, value]) => briefly(value) === undefined;
  const long = others.filter(isLong).sort(([, a], [, b]) => sizeOf(a) - sizeOf(b));
  return !isEmpty(outputs) && el('section.outputs',
    el('.verdicts', verdicts.map(([name, value]) =>
      el(name === 'Verdict' ? '.verdict.main' : '.verdict',
        el('span.quiet', name), el('b', briefly(value))))),
    membersView(Object.fromEntries(others.filter((member) => !isLong(member))), 0),
    long.map(([name, value], i) => fold(el('h3', name), valueView(value), i < OUTPUTS_UNFOLDED)));
}

// Errors that the run got over, the most frequent first.
function problemsView(trace) {
  const { culprit } = trace;
  const errors = trace.spans.filter((span) => span.isOrigin && span !== culprit);
  const groups = groupBy(errors, (span) => `${span.name} ${span.error.slice(0, 60)}`)
    .sort((a, b) => b.length - a.length);
  const hidden = groups.length - PROBLEMS_SHOWN;
  return errors.length > 0 && section(`${format.count(errors.length, 'error')} on the way`,
    table(['First in', 'Error', '#Times'], groups.slice(0, PROBLEMS_SHOWN).map((group) =>
      [spanLink(trace, group[0]), el('.clipped', printable(group[0].error)), group.length])),
    hidden > 0 && el('p.quiet', `${format.count(hidden, 'more kind')}; press e to visit each.`));
}

function overview(trace) {
  return [
    endingView(trace),
    outputsView(trace.run),
    problemsView(trace),
    statsView(trace, trace.spans, trace.started, trace.end),
    section('Run', facts([
      ['Subject', trace.run.subject],
      ['Started', format.date(trace.started)],
      ['Spans', format.exact(trace.spans.length)],
    ])),
  ];
}
