// Bars of plain elements, so that they follow the theme and can be links.

const MOST_COLUMNS = 120;

const swatch = (colour) => el(`span.swatch.${colour}`);

function timeChart(spent) {
  const total = sum(Object.values(spent), (time) => time);
  const kinds = Object.keys(KINDS).filter((kind) => spent[kind] > 0);
  const share = (kind) => `${Math.round((100 * spent[kind]) / total) || '<1'}%`;
  return [
    el('.shares', kinds.map((kind) =>
      el(`.${kind}`, { title: KINDS[kind], style: { width: percent(spent[kind], total) } }))),
    el('.legend', kinds.map((kind) => el('span', swatch(kind), KINDS[kind], ' ',
      el('b', format.duration(spent[kind])), ' ', el('span.quiet', share(kind))))),
  ];
}

// A column for each turn, of SERIES from the bottom up: [name, colour, valueOf]. Where the turns
// are too many, a column stands for the largest among some neighbours.
function turnChart(trace, title, turns, series) {
  const heightOf = (turn) => sum(series, ([, , valueOf]) => valueOf(turn));
  const top = greatest(turns, heightOf);
  const perColumn = Math.ceil(turns.length / MOST_COLUMNS);
  const columns = [];
  for (let i = 0; i < turns.length; i += perColumn) {
    columns.push(turns.slice(i, i + perColumn).sort((a, b) => heightOf(b) - heightOf(a))[0]);
  }
  const describe = (turn) => [
    `${turn.name}, ${labelOf(turn)}`,
    ...series.map(([name, , valueOf]) => `${name}: ${format.exact(valueOf(turn) ?? 0)}`),
  ].join('\n');
  const startsAgent = (i) => perColumn === 1 && i > 0 && columns[i - 1].up !== columns[i].up;
  const column = (turn, i) => el(startsAgent(i) ? 'a.apart' : 'a',
    { href: trace.link(turn), title: describe(turn), tabIndex: -1 },
    series.map(([, colour, valueOf]) =>
      el(`.${colour}`, { style: { height: percent(valueOf(turn) ?? 0, top) } })));
  return top > 0 && el('figure',
    el('figcaption.legend', el('b', title),
      series.map(([name, colour]) => el('span', swatch(colour), name))),
    el('.plot', el('.axis', el('span', format.short(top)), el('span', '0')),
      el('.columns', columns.map(column))));
}

function meter(label, part, whole, colour) {
  const style = { width: percent(part, whole) };
  return el('.meter', label, el('.track', el(`.${colour}`, { style })));
}
