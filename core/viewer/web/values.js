// Arguments, results and outputs: short values side by side, long ones as text.

const DEEPEST_VALUE = 4;
const MOST_ITEMS = 200;

const isObject = (value) => typeof value === 'object' && value && !Array.isArray(value);
const isEmpty = (value) => value === undefined || value === null || value === '' ||
  (typeof value === 'object' && !Object.keys(value).length);

const sizeOf = (value) => JSON.stringify(value).length;

// The value in a few words, or undefined if it does not fit in WIDTH characters.
function briefly(value, width = 100) {
  if (isEmpty(value)) return '—';
  const items = Array.isArray(value) ? value : [value];
  if (items.some((item) => typeof item === 'object')) return undefined;
  const text = items.join(', ');
  return text.length <= width && !text.includes('\n') ? printable(text) : undefined;
}

function membersView(object, depth) {
  const members = Object.entries(object);
  const isBrief = ([, value]) => briefly(value) !== undefined;
  return [
    facts(members.filter(isBrief).map(([name, value]) =>
      [name, el('code', marked(briefly(value)))])),
    members.filter((member) => !isBrief(member)).map(([name, value]) =>
      [el('h3', name), el(isObject(value) ? '.nested' : '', valueView(value, depth + 1))]),
  ];
}

function itemsView(items, depth) {
  const names = [...new Set(items.flatMap((item) => (isObject(item) ? Object.keys(item) : [])))];
  const fitsRow = (item) => isObject(item) && Object.values(item).every((v) => briefly(v, 300));
  if (names.length <= 8 && items.every(fitsRow)) {
    const cell = (item, name) => marked(briefly(Object.hasOwn(item, name) ? item[name] : '', 300));
    return table(names, items.map((item) => names.map((name) => cell(item, name))));
  }
  if (items.every((item) => typeof item === 'string')) return textView(items.join('\n'));
  return el('ol', items.map((item) => el('li', valueView(item, depth + 1))));
}

function valueView(value, depth = 0) {
  if (typeof value === 'string') return textView(value);
  if (typeof value !== 'object' || isEmpty(value)) return el('code', briefly(value));
  if (depth > DEEPEST_VALUE || Object.keys(value).length > MOST_ITEMS) {
    return textView(JSON.stringify(value, null, 2));
  }
  return Array.isArray(value) ? itemsView(value, depth) : membersView(value, depth);
}

// A run's outputs as [name, value] pairs: those of a word or two, and the others.
function splitOutputs(outputs) {
  const members = Object.entries(isObject(outputs) ? outputs : {})
    .sort(([a], [b]) => (b === 'Verdict') - (a === 'Verdict'));
  const isVerdict = ([, value]) =>
    !isEmpty(value) && typeof value !== 'object' && briefly(value, 24);
  return [members.filter(isVerdict), members.filter((member) => !isVerdict(member))];
}
