// A run's spans as a tree, and what can be worked out from them.

const KINDS = { model: 'Model', build: 'Build', vm: 'VM', tool: 'Tools', other: 'Between steps' };
// Actions that are steps of the flow itself, also when nothing ran inside them.
const CONTROLS = ['If', 'Try', 'Catch'];

const hasFailed = (span) => Boolean(span.error) && span.error_code !== 'cancelled';
const tokensOut = (span) => (span.output_tokens ?? 0) + (span.thinking_tokens ?? 0);
const tokensOf = (span) => (span.input_tokens ?? 0) + tokensOut(span);
// An error gains context on its way up, so a span that passes one on quotes it.
const passesOn = (span, child) => child.error && span.error?.includes(child.error.slice(0, 80));

// What a span spends its time on. One that only holds others has no kind.
function kindOf(span) {
  if (span.type === 'llm') return 'model';
  if (span.sandbox) return span.has_console ? 'vm' : 'build';
  const isCall = span.type === 'tool' || (span.type === 'action' && !CONTROLS.includes(span.name));
  return isCall && !span.children.length ? 'tool' : undefined;
}

function labelOf(span) {
  if (span.type === 'llm') return `turn ${span.turn}`;
  if (span.type === 'iteration') return `#${span.name || span.up?.children.indexOf(span) + 1}`;
  return span.name || span.type;
}

function ancestorsOf(span) {
  const line = [];
  for (let at = span.up; at; at = at.up) line.push(at);
  return line.reverse();
}

// The spans in the order of the tree, without what is below those that IS_OPEN refuses.
function walk(roots, isOpen = () => true) {
  const order = [];
  for (const stack = [...roots].reverse(); stack.length;) {
    const span = stack.pop();
    order.push(span);
    for (let i = isOpen(span) ? span.children.length : 0; i--;) stack.push(span.children[i]);
  }
  return order;
}

class Trace {
  #bySeq = new Map();
  seen = { row: 0, count: 0 };

  constructor(outline) {
    this.update(outline);
  }

  // OUTLINE may hold only the spans that have changed.
  update({ run, now, spans }) {
    this.run = run;
    for (const span of spans) {
      this.#bySeq.set(span.seq, span);
      this.seen.row = Math.max(this.seen.row, span.id);
      this.seen.count = Math.max(this.seen.count, span.seq + 1);
    }
    this.#link();
    this.#measure(now);
  }

  #link() {
    this.roots = [];
    for (const span of this.#bySeq.values()) {
      span.up = span.parent < span.seq ? this.at(span.parent) : undefined;
      span.children = [];
      span.turns = 0;
      span.depth = span.up ? span.up.depth + 1 : 0;
      (span.up?.children ?? this.roots).push(span);
      if (span.type === 'llm') span.turn = span.up ? ++span.up.turns : 1;
    }
    this.spans = walk(this.roots);
  }

  // A span with no end lasts until now, or in a dead run until the last that was heard of it.
  #measure(now) {
    for (const span of this.spans) {
      span.end = Math.max(span.started, span.finished ?? (this.isRunning ? now : 0));
      span.kind = kindOf(span);
      span.errorsBelow = 0;
      span.longestBelow = undefined;
      span.tokens = tokensOf(span);
    }
    for (const span of [...this.spans].reverse()) {
      span.duration = span.end - span.started;
      span.isOrigin = hasFailed(span) && !span.children.some((child) => passesOn(span, child));
      if (!span.up) continue;
      span.up.tokens += span.tokens;
      span.up.errorsBelow += span.errorsBelow + span.isOrigin;
      if (span.up.finished === undefined) span.up.end = Math.max(span.up.end, span.end);
    }
    this.started = this.roots[0]?.started ?? this.run.started;
    this.end = Math.max(this.started, greatest(this.spans, (span) => span.end));
  }

  get hasErrors() {
    return this.spans.some((span) => span.isOrigin);
  }

  get isRunning() {
    return this.run.status === 'running';
  }

  at(seq) {
    return this.#bySeq.get(Number(seq));
  }

  link(span) {
    return linkTo({ run: this.run.id, span: span?.seq, q: currentPlace().q });
  }

  statusOf(span) {
    if (span.error) return hasFailed(span) ? 'failed' : 'cancelled';
    if (span.finished !== undefined) return 'finished';
    return this.isRunning ? 'running' : 'unfinished';
  }

  // Where the run failed, stopped or is now: not an error that it got over, nor a branch that
  // was cancelled because another failed.
  get culprit() {
    if (this.run.status === 'finished') return undefined;
    let span = this.roots.find((root) => root.error) ?? this.roots.at(-1);
    for (let next = span; next;) {
      span = next;
      const causes = span.children.filter((child) => passesOn(span, child));
      next = causes.find((child) => !child.settled) ?? causes.at(-1) ??
        span.children.findLast((child) => child.finished === undefined);
    }
    return span;
  }
}

// How the time from START to END divides among the kinds. Spans that run at once share it.
function timeByKind(spans, start, end) {
  const events = spans.filter((span) => span.kind)
    .flatMap((span) => [[span.started, span.kind, 1], [span.end, span.kind, -1]])
    .sort((a, b) => a[0] - b[0]);
  const spent = { model: 0, build: 0, vm: 0, tool: 0, other: 0 };
  const active = { ...spent };
  let busy = 0;
  let last = start;
  for (const [at, kind, change] of [...events, [end, 'other', 0]]) {
    const passed = clamp(at, start, end) - last;
    if (busy <= 0) spent.other += passed;
    else for (const each in active) spent[each] += (passed * active[each]) / busy;
    last += passed;
    active[kind] += change;
    busy += change;
  }
  return spent;
}
