// A block of recorded text. A long one opens where it matters: on a match, or else on an alarm.

const LINES_AT_FIRST = 120;
const LINES_PER_CLICK = 3000;
const LINES_ABOVE = 8;
const LONGEST_LINE = 20000;

function searchPattern() {
  const wanted = currentPlace().q?.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return wanted && new RegExp(`(${wanted})`, 'i');
}

function marked(text, pattern = searchPattern()) {
  return pattern ? text.split(pattern).map((part, i) => (i % 2 ? el('mark', part) : part)) : text;
}

function lineView({ style, number, stamp, text }, pattern) {
  const parts = style === 'frame' ? /^(\s*[\w.]+)(\S*)(.*)/s.exec(text).slice(1) : [text];
  const [main, offset, rest] = parts.map((part) => marked(part.slice(0, LONGEST_LINE), pattern));
  const cut = text.length - LONGEST_LINE;
  const line = el(`.line.${style}`, el('span',
    stamp && el('span.quiet', stamp),
    style === 'frame' ? [el('b', main), el('span.quiet', offset), rest] : main,
    cut > 0 && el('span.quiet', ` … ${format.count(cut, 'more character')}; Copy has them`)));
  if (number !== undefined) line.dataset.number = number;
  return line;
}

// The lines between FROM and TO stay behind a button, which shows those nearest to FROM.
function foldedLines(from, to, draw) {
  if (from === to) return [];
  const next = from + clamp(to - from, -LINES_PER_CLICK, LINES_PER_CLICK);
  const label = format.count(Math.abs(to - from), to > from ? 'more line' : 'earlier line');
  const more = el('button.more', label);
  more.onclick = () => {
    const rest = foldedLines(next, to, draw);
    if (to > from) more.replaceWith(...draw(from, next), ...rest);
    else more.replaceWith(...rest, ...draw(next, from));
  };
  return [more];
}

function copyButton(label, textOf) {
  const copy = el('button.copy', label);
  copy.onclick = async () => {
    await navigator.clipboard.writeText(textOf());
    fill(copy, 'Copied');
    setTimeout(() => fill(copy, label), 1000);
  };
  return navigator.clipboard && copy;
}

function textView(text) {
  const lines = readLines(text);
  const pattern = searchPattern();
  const draw = (from, to) => lines.slice(from, to).map((line) => lineView(line, pattern));
  const match = pattern ? lines.findIndex((line) => pattern.test(line.text)) : -1;
  const focus = match >= 0 ? match : lines.findIndex((line) => line.style === 'alarm');
  const isLong = lines.length > LINES_AT_FIRST;
  const start = isLong && focus > 3 * LINES_ABOVE ? focus - LINES_ABOVE : 0;
  const end = Math.min(lines.length, start + LINES_AT_FIRST);
  return el('.text', copyButton('Copy', () => text),
    foldedLines(start, 0, draw), draw(start, end), foldedLines(end, lines.length, draw));
}
