// The list of runs. Its filters live in the link.

const RUNS_PER_PAGE = 100;
const LIST_POLL_MS = 3000;
const STATUSES = ['running', 'finished', 'failed', 'paused', 'interrupted'];

function outcomeOf(run) {
  if (run.error) return el('.clipped.bad', printable(run.error));
  return el('.clipped', splitOutputs(run.outputs)[0].slice(0, 4).map(([name, value]) =>
    el('span.output', el('span.quiet', `${name} `), briefly(value))));
}

function matchView(run, { seq, name, snippet = '', match = '' }) {
  const [before, ...after] = match ? snippet.split(match) : [snippet];
  return el('a.match.clipped', { href: linkTo({ run: run.id, span: seq, q: match }) }, `${name} `,
    el('code.quiet', printable(before), after.map((text) => [el('mark', match), printable(text)])));
}

function runRow(run) {
  const unshown = run.match_count - run.matches?.length;
  return [
    el('a.open', { href: linkTo({ run: run.id }) }, el('code', run.id)),
    [el('b', run.flow), el('.clipped.quiet', run.subject)],
    statusPill(run.status),
    [
      outcomeOf(run),
      run.matches?.map((match) => matchView(run, match)),
      unshown > 0 && el('.quiet', `and ${format.count(unshown, 'more span')}`),
    ],
    format.date(run.started),
    format.duration(run.active),
    run.tokens > 0 && format.short(run.tokens),
    format.cost(run.cost),
  ];
}

class ListPage {
  #limit = RUNS_PER_PAGE;
  #requests = 0;
  #shown;
  #timer = setInterval(() => document.hidden || this.#load(), LIST_POLL_MS);
  #results = el('');
  #flows = el('datalist', { id: 'flows' });
  search = el('input', { type: 'search', placeholder: 'Search all spans  /', ariaLabel: 'Search' });
  #filters = {
    text: this.search,
    flow: el('input', { placeholder: 'Flow', ariaLabel: 'Flow' }),
    status: el('select', { ariaLabel: 'Status' },
      el('option', { value: '' }, 'Any status'), STATUSES.map((status) => el('option', status))),
    output: el('input', { placeholder: 'Output=value', ariaLabel: 'Output' }),
    since: el('input', { type: 'date', ariaLabel: 'From' }),
    until: el('input', { type: 'date', ariaLabel: 'To' }),
  };

  keys = { j: () => this.#move(1), k: () => this.#move(-1) };

  constructor() {
    const { since, until, ...others } = this.#filters;
    const oninput = debounced(() => {
      if (!this.search.isConnected) return;
      const given = Object.entries(this.#filters).map(([name, input]) => [name, input.value]);
      history.replaceState(null, '', linkTo(Object.fromEntries(given)));
      this.#load();
    });
    others.flow.setAttribute('list', 'flows');
    document.title = 'Runs - kflow';
    fill($('#heading'), el('b', 'Runs'));
    fill($('main'), el('.list', el('.toolbar', { oninput }, Object.values(others), this.#flows,
      el('label', 'from ', since), el('label', 'to ', until)), this.#results));
  }

  shows(place) {
    return !place.run;
  }

  close() {
    this.#requests++;
    clearInterval(this.#timer);
  }

  go(place) {
    for (const [name, input] of Object.entries(this.#filters)) input.value = place[name] ?? '';
    return this.#load();
  }

  #move(step) {
    const links = [...this.#results.querySelectorAll('a.open')];
    links[clamp(links.indexOf(document.activeElement) + step, 0, links.length - 1)]?.focus();
  }

  async #load() {
    const request = ++this.#requests;
    const place = currentPlace();
    const { runs, flows, mistake } = await source.runs({ ...place, limit: this.#limit + 1 });
    if (request !== this.#requests) return;
    notify(mistake);
    const shown = JSON.stringify([place, runs]);
    if (!runs || shown === this.#shown) return;
    this.#shown = shown;
    fill(this.#flows, flows.map(({ flow }) => el('option', flow)));
    this.#draw(runs, place);
  }

  #draw(runs, place) {
    const focused = document.activeElement.href;
    const showMore = () => {
      this.#limit *= 2;
      this.#load();
    };
    const nothing = isEmpty(place) ? ['No runs yet. Start one with ', el('code', 'kflow run'), '.']
      : 'No run matches.';
    fill(this.#results,
      runs.length
        ? table(['Run', 'Flow', 'Status', 'Outcome', '#Started', '#Time', '#Tokens', '#Cost'],
          runs.slice(0, this.#limit).map(runRow))
        : el('p.nothing', nothing),
      runs.length > this.#limit && el('button.more', { onclick: showMore }, 'Older runs'));
    [...this.#results.querySelectorAll('a.open')].find((link) => link.href === focused)?.focus();
  }
}
