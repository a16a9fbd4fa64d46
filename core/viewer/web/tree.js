// The span tree and its waterfall. Only the rows in sight exist as elements.

const ROW_HEIGHT = 24;
const SPARE_ROWS = 10;
const DEEPEST_INDENT = 14;
const MOST_BARS_IN_A_ROW = 40;
// A larger run starts with its called flows folded, unless they ask a model. Larger still, agents.
const FLOWS_UNFOLDED_UP_TO = 40;
const AGENTS_UNFOLDED_UP_TO = 150;

class Tree {
  #trace;
  #select;
  #folded = new Set();
  #rows = [];
  #selected;
  #zoomed;
  #matches;
  #ruler = el('.ruler');
  #canvas = el('.canvas');
  #scroller = el('.rows', { tabIndex: 0, role: 'tree', ariaLabel: 'Spans' }, this.#canvas);
  element = el('.tree', this.#ruler, this.#scroller);

  // SELECT is called with the span that the user moves to, or with nothing above the first.
  constructor(trace, select) {
    this.#trace = trace;
    this.#select = select;
    const size = trace.spans.length;
    this.#foldWhere((span) => (span.type === 'agent' && size > AGENTS_UNFOLDED_UP_TO) ||
      (span.type === 'flow' && span.up && !span.tokens && size > FLOWS_UNFOLDED_UP_TO));
    this.#unfoldAbove(trace.culprit);
    this.#scroller.onscroll = () => this.#draw();
    new ResizeObserver(() => this.#draw()).observe(this.#scroller);
    this.refresh();
  }

  refresh() {
    const { roots, isRunning } = this.#trace;
    const scroller = this.#scroller;
    const follows = isRunning && scroller.scrollTop > 0 &&
      scroller.scrollTop + scroller.clientHeight > scroller.scrollHeight - ROW_HEIGHT;
    this.#rows = walk(roots, (span) => !this.#folded.has(span.seq))
      .filter((span) => !this.#matches || this.#matches.shown.has(span.seq));
    this.#canvas.style.height = `${this.#rows.length * ROW_HEIGHT}px`;
    if (follows) scroller.scrollTop = scroller.scrollHeight;
    this.#draw();
  }

  show(span) {
    this.#selected = span?.seq;
    this.#unfoldAbove(span);
    this.refresh();
    const top = this.#rows.indexOf(span) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.#scroller;
    if (top < 0) return;
    this.#scroller.scrollTop = Math.abs(top - scrollTop - clientHeight / 2) > clientHeight
      ? top - clientHeight / 2
      : clamp(scrollTop, top + ROW_HEIGHT - clientHeight, top);
    this.#draw();
  }

  // Leaves only the spans in FOUND and those above them, or all if it is undefined.
  filter(found) {
    const shown = new Set();
    for (const span of found ?? []) {
      for (let at = span; at && !shown.has(at.seq); at = at.up) shown.add(at.seq);
    }
    for (const seq of shown) this.#folded.delete(seq);
    this.#matches = found && { shown, found: new Set(found.map((span) => span.seq)) };
    this.show(this.#current);
  }

  move(step) {
    const index = Math.min(this.#rows.indexOf(this.#current) + step, this.#rows.length - 1);
    this.#select(this.#rows[step === -Infinity ? 0 : index]);
  }

  unfold() {
    if (this.#folded.delete(this.#selected)) this.refresh();
    else if (this.#current?.children.length) this.move(1);
  }

  fold() {
    const span = this.#current;
    if (span?.children.length && !this.#folded.has(span.seq)) this.#toggle(span);
    else if (span?.up) this.#select(span.up);
  }

  foldAll(folded) {
    this.#folded.clear();
    if (folded) this.#foldWhere((span) => span.up);
    this.refresh();
  }

  zoom() {
    this.#zoomed = this.#zoomed === this.#selected ? undefined : this.#selected;
    this.#draw();
  }

  get #current() {
    return this.#trace.at(this.#selected);
  }

  #foldWhere(test) {
    for (const span of this.#trace.spans) {
      if (span.children.length && test(span)) this.#folded.add(span.seq);
    }
  }

  #unfoldAbove(span) {
    for (let at = span?.up; at; at = at.up) this.#folded.delete(at.seq);
  }

  #toggle(span) {
    if (!this.#folded.delete(span.seq)) this.#folded.add(span.seq);
    this.refresh();
  }

  #draw() {
    const { scrollTop, clientHeight } = this.#scroller;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const count = Math.ceil(clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    const range = this.#trace.at(this.#zoomed) ?? this.#trace;
    const tick = (time) => el('span', time > this.#trace.started
      ? format.duration(time - this.#trace.started) : '0');
    fill(this.#ruler, el('span', 'Span'), el('span.number', 'Tokens'), el('span.number', 'Time'),
      el('.ticks', tick(range.started), tick(range.end)));
    fill(this.#canvas,
      this.#rows.slice(first, first + count).map((span, i) => this.#row(span, first + i, range)));
  }

  #row(span, index, range) {
    const status = this.#trace.statusOf(span);
    const isMatch = !this.#matches || this.#matches.found.has(span.seq);
    return el(`a.row.${status}${isMatch ? '' : '.context'}`,
      {
        href: this.#trace.link(span),
        tabIndex: -1,
        role: 'treeitem',
        ariaLevel: span.depth + 1,
        ariaSelected: span.seq === this.#selected,
        ariaExpanded: span.children.length ? !this.#folded.has(span.seq) : null,
        style: { top: `${index * ROW_HEIGHT}px` },
      },
      this.#label(span),
      el('span.number.quiet', span.tokens > 0 && format.short(span.tokens)),
      el('span.number', status === 'unfinished' ? '—' : format.duration(span.duration)),
      el('.lane', [span, ...this.#longestHidden(span)].map((each) => this.#bar(each, range))));
  }

  // A folded row still shows what its time went to.
  #longestHidden(span) {
    if (!this.#folded.has(span.seq)) return [];
    span.longestBelow ??= walk(span.children).filter((below) => below.kind)
      .sort((a, b) => b.duration - a.duration).slice(0, MOST_BARS_IN_A_ROW).reverse();
    return span.longestBelow;
  }

  #label(span) {
    const isFolded = this.#folded.has(span.seq);
    const gist = span.kind && span.gist;
    const note = printable(span.isOrigin ? span.error : span.outcome ?? gist ?? '');
    const onclick = (event) => {
      event.preventDefault();
      this.#toggle(span);
    };
    return el('.label',
      { title: note, style: { paddingLeft: `${Math.min(span.depth, DEEPEST_INDENT) * 14}px` } },
      span.children.length
        ? el('span.twisty', { onclick }, isFolded ? '▸' : '▾')
        : el('span.twisty', swatch(span.kind ?? 'other')),
      el(span.children.length ? 'b.name' : 'span.name', labelOf(span)),
      isFolded && span.errorsBelow > 0 &&
        el('span.pill.failed', format.count(span.errorsBelow, 'error')),
      el('span.note', note));
  }

  #bar(span, { started, end }) {
    const left = clamp(span.started, started, end) - started;
    const right = clamp(span.end, started, end) - started;
    const whole = end - started;
    const style = { left: percent(left, whole), width: percent(right - left, whole) };
    return span.end >= started && span.started <= end &&
      el(`.bar.${span.kind ?? 'other'}`, { style });
  }
}
