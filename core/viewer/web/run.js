// The page of one run: the tree beside the overview or a span, kept up to date.

const POLL_MS = { running: 1000, paused: 5000, interrupted: 5000, failed: 5000 };

function runHeading({ run, spans, started, end }) {
  const turns = spans.filter((span) => span.type === 'llm');
  const tokens = run.tokens || sum(turns, tokensOf);
  return [
    el('b', run.flow), el('code', run.id), statusPill(run.status),
    el('span.subject.quiet', run.subject),
    el('span', format.duration(end - started)),
    tokens > 0 && el('span', `${format.short(tokens)} tokens`),
    run.cost > 0 && el('span', format.cost(run.cost)),
  ];
}

class RunPage {
  #trace;
  #tree;
  #seq;
  #query = '';
  #found = new Set();
  #searching;
  #news;
  #timer;
  #isClosed = false;
  // Counts requests for the pane, so that a slow answer cannot replace a later one.
  #paneRequests = 0;
  #pane = el('.pane', { tabIndex: 0 });
  #count = el('span.quiet');
  #nextError = button('Next error', () => this.keys.e(), 'e');
  search = el('input', { type: 'search', placeholder: 'Search this run  /', ariaLabel: 'Search' });

  keys = {
    j: () => this.#tree.move(1),
    k: () => this.#tree.move(-1),
    l: () => this.#tree.unfold(),
    h: () => this.#tree.fold(),
    g: () => this.#tree.move(-Infinity),
    G: () => this.#tree.move(Infinity),
    '+': () => this.#tree.foldAll(false),
    '-': () => this.#tree.foldAll(true),
    z: () => this.#tree.zoom(),
    o: () => this.#select(),
    f: () => this.#select(this.#trace.culprit),
    e: () => this.#selectNext(1, (span) => span.isOrigin),
    E: () => this.#selectNext(-1, (span) => span.isOrigin),
    n: () => this.#selectMatch(1),
    N: () => this.#selectMatch(-1),
  };

  constructor(outline) {
    this.#trace = new Trace(outline);
    this.#tree = new Tree(this.#trace, (span) => this.#select(span));
    this.search.oninput = debounced(() => this.#submitSearch());
    this.search.onkeydown = ({ key }) => {
      if (key !== 'Enter') return;
      this.search.blur();
      this.#submitSearch();
      this.#selectMatch(1);
    };
    const toolbar = el('.toolbar',
      button('Overview', this.keys.o, 'o'), this.search, this.#count,
      this.#nextError, button('Zoom', this.keys.z, 'z'),
      button('+', this.keys['+'], 'Unfold all'), button('−', this.keys['-'], 'Fold all'));
    fill($('main'), el('.split', el('.side', toolbar, this.#tree.element), this.#pane));
    this.#showHeading();
    this.#pollLater();
  }

  shows(place) {
    return !source.isLive || place.run === this.#trace.run.id;
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  async go({ span: seq, q = '' }) {
    if (this.#isClosed) return;
    const span = this.#trace.at(seq);
    notify(seq !== undefined && !span && `This run has no span ${seq}.`);
    this.#seq = span?.seq;
    // A link that is copied must not say 'last'. Keys leave nothing for Back to undo.
    history.replaceState(null, '', linkTo({ run: this.#trace.run.id, span: this.#seq, q }));
    this.#tree.show(span);
    if (q !== this.#query) {
      this.#query = this.search.value = q;
      await this.#findMatches();
    }
    if (!await this.#showPane()) return;
    this.#pane.scrollTop = 0;
    this.#pane.querySelector('mark')?.scrollIntoView({ block: 'center' });
  }

  #select(span) {
    this.go({ span: span?.seq, q: this.#query });
  }

  #selectNext(step, test) {
    const order = step > 0 ? this.#trace.spans : [...this.#trace.spans].reverse();
    const here = order.indexOf(this.#trace.at(this.#seq));
    const next = order.find((span, i) => i > here && test(span)) ?? order.find(test);
    if (next) this.#select(next);
  }

  async #selectMatch(step) {
    await this.#searching;
    this.#selectNext(step, (span) => this.#found.has(span.seq));
  }

  #submitSearch() {
    if (this.search.value !== this.#query) this.go({ span: this.#seq, q: this.search.value });
  }

  #findMatches() {
    const query = this.#query;
    const answer = query ? source.search(this.#trace.run.id, query) : Promise.resolve();
    this.#searching = answer.then((seqs) => {
      if (query !== this.#query) return;
      this.#found = new Set(seqs);
      fill(this.#count, seqs && format.count(seqs.length, 'span'));
      this.#tree.filter(seqs && this.#trace.spans.filter((span) => this.#found.has(span.seq)));
    });
    return this.#searching;
  }

  #showHeading() {
    const { run } = this.#trace;
    document.title = `${run.flow} ${run.id} (${run.status}) - kflow`;
    fill($('#heading'), runHeading(this.#trace));
    this.#nextError.disabled = !this.#trace.hasErrors;
  }

  async #showPane() {
    const request = ++this.#paneRequests;
    const span = this.#trace.at(this.#seq);
    const full = span && await source.span(this.#trace.run.id, span.seq);
    if (request !== this.#paneRequests) return false;
    return fill(this.#pane, span ? detailsView(this.#trace, span, full) : overview(this.#trace));
  }

  #pollLater() {
    const delay = POLL_MS[this.#trace.run.status];
    if (!source.isLive || !delay || this.#isClosed) return;
    this.#timer = setTimeout(() => this.#poll().finally(() => this.#pollLater()), delay);
  }

  async #poll() {
    if (document.hidden) return;
    const trace = this.#trace;
    const outline = await source.outline(trace.run.id, trace.seen);
    // Drawing again in the middle of a click would lose it.
    if (this.#isClosed || $('main').matches(':active')) return;
    const news = JSON.stringify([outline.run, outline.spans]);
    const hasNews = news !== this.#news;
    const ending = () => [trace.at(this.#seq)?.id, trace.at(this.#seq)?.finished].join();
    const before = ending();
    this.#news = news;
    notify('');
    trace.update(outline);
    this.#showHeading();
    this.#tree.refresh();
    // A span is drawn again only when it ends, so as not to disturb its reader.
    if (this.#seq === undefined ? hasNews : ending() !== before) await this.#showPane();
  }
}
