// Building elements, and writing numbers. Recorded text only ever becomes a text node.

const $ = (selector) => document.querySelector(selector);

// A child is a node, a string or a list of children. False, null and undefined are left out.
function fill(parent, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) content.append(child);
  }
  parent.replaceChildren(content);
  return parent;
}

// el('a.quiet', {href}, 'text'). The properties are optional.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag || 'div');
  if (classes.length) element.className = classes.join(' ');
  if (children[0]?.constructor === Object) {
    const { style, ...properties } = children.shift();
    Object.assign(element, properties);
    Object.assign(element.style, style);
  }
  return children.length ? fill(element, children) : element;
}

const button = (label, onclick, title = '') => el('button', { onclick, title }, label);
const section = (title, ...content) => el('section', el('h2', title), content);
const fold = (title, content, open) => el('details', { open }, el('summary', title), content);
const statusPill = (status) => el('span', { className: `pill ${status}` }, status);

// PAIRS are [name, value]. Those with no value are left out.
function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return known.length > 0 &&
    el('dl.facts', known.map(([name, value]) => [el('dt', name), el('dd', value)]));
}

// A heading that starts with '#' is that of a column of numbers.
function table(headings, rows) {
  const kind = (column) => (headings[column].startsWith('#') ? '.number' : '');
  return el('.scrolls', el('table',
    el('thead', el('tr', headings.map((text, i) => el(`th${kind(i)}`, text.replace(/^#/, ''))))),
    el('tbody', rows.map((row) => el('tr', row.map((cell, i) => el(`td${kind(i)}`, cell)))))));
}

function notify(message) {
  fill($('#notice'), message).hidden = !message;
}

function debounced(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 200);
  };
}

const sum = (items, valueOf) => items.reduce((total, item) => total + (valueOf(item) ?? 0), 0);
const greatest = (items, valueOf) => items.reduce((top, item) => Math.max(top, valueOf(item)), 0);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const percent = (part, whole) => `${whole > 0 ? (100 * part) / whole : 0}%`;

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

const format = {
  duration(microseconds) {
    const seconds = Math.round(microseconds / 1e6);
    // As in an import whose source gave only minutes.
    if (!microseconds) return '—';
    if (microseconds < 9950) return `${(microseconds / 1e3).toFixed(1)} ms`;
    if (microseconds < 999500) return `${Math.round(microseconds / 1e3)} ms`;
    if (seconds < 60) return `${(microseconds / 1e6).toFixed(1)} s`;
    if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
    return `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m`;
  },
  short(count) {
    if (count < 1e3) return String(Math.round(count));
    const [unit, letter] = count < 999500 ? [1e3, 'k'] : [1e6, 'M'];
    return `${+(count / unit).toPrecision(3)}${letter}`;
  },
  exact: (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ','),
  count: (count, noun) => `${format.exact(count)} ${noun}${count === 1 ? '' : 's'}`,
  size: (bytes) => (bytes < 1e3 ? `${bytes} B` : format.short(bytes).replace(/[kM]/, ' $&B')),
  cost: (dollars) => (dollars ? `$${dollars.toFixed(dollars < 0.1 ? 4 : 2)}` : ''),
  date(microseconds) {
    const offset = new Date(microseconds / 1e3).getTimezoneOffset() * 60e3;
    return new Date(microseconds / 1e3 - offset).toJSON()?.slice(0, 19).replace('T', ' ');
  },
};

// All that a link can name is in the fragment, so links work in an exported file too.
function linkTo(place) {
  const given = Object.entries(place).filter(([, value]) => value || value === 0);
  return `#${new URLSearchParams(given)}`;
}

const currentPlace = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
