// Recognises diffs, grep hits, numbered source and logs by their text, also amid prose.
// A line becomes {style, text}, with perhaps a `number` for the gutter and a dim `stamp`.

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const DIFF_HEADER = /^(diff --git |index [0-9a-f]+\.\.|(new|deleted) file mode |rename (from|to) )/;
const DIFF_FILE = /^(--- (a\/|\/dev\/null)|\+\+\+ )/;
const GREP_HIT = /^([^\s:]*[./][^\s:]*|[A-Za-z]+):\d+:/;
const SOURCE_LINE = /^ *(\d+):(?:\t|$)/;
const DIAGNOSTIC = /^\S+:\d+(?::\d+)?: (?:fatal )?(error|warning|note):/;
const BUILD_FAILURE = /^(ERROR:|make(\[\d+\])?: \*\*\*)|: undefined reference to /;
// Longer than any path, and short enough that no pattern above is slow.
const TELLING_LENGTH = 400;

// Colours are dropped. Other characters that hide or reorder text are shown.
function printable(text) {
  return text.replace(/\x1b\[[0-9;?]*[A-Za-z]|\r(?=\r?\n)/g, '')
    .replace(/[\0-\x08\x0b-\x1f]/g, (c) => String.fromCharCode(0x2400 + c.charCodeAt(0)))
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, (c) => `[U+${c.charCodeAt(0).toString(16)}]`);
}

// A hunk ends where its counts say, so that a list or signature below it is not coloured.
function diffReader() {
  let before = 0;
  let after = 0;
  let number = 0;
  return (text) => {
    const hunk = HUNK.exec(text);
    if (hunk) {
      [before, number, after] = [Number(hunk[2] ?? 1), Number(hunk[3]), Number(hunk[4] ?? 1)];
      return { style: 'hunk', number: '', text };
    }
    if (text[0] === '-' && before > 0) {
      before--;
      return { style: 'removed', number: '', text };
    }
    if (text[0] === '+' && after > 0) {
      after--;
      return { style: 'added', number: number++, text };
    }
    if ((text[0] ?? ' ') === ' ' && before > 0 && after > 0) {
      before--;
      after--;
      return { style: 'code', number: number++, text };
    }
    if (text[0] !== '\\') before = after = 0;
    return (DIFF_HEADER.test(text) || DIFF_FILE.test(text)) && { style: 'file', text };
  };
}

// A path may itself hold "-12-", so the neighbours of a hit are known by the paths of the hits.
function grepReader(texts) {
  const paths = new Set(texts.map((text) => text.slice(0, TELLING_LENGTH))
    .map((start) => !DIAGNOSTIC.test(start) && GREP_HIT.exec(start)?.[1]));
  let current;
  return (text) => {
    if (current && text === '--') return { style: 'gap', number: '⋯', text: '' };
    const start = text.slice(0, TELLING_LENGTH);
    for (const found of DIAGNOSTIC.test(start) ? [] : start.matchAll(/([:=-])(\d+)(?=\1)/g)) {
      const path = text.slice(0, found.index);
      if (!paths.has(path)) continue;
      const line = {
        style: { ':': 'hit', '=': 'function', '-': 'code' }[found[1]],
        number: found[2],
        text: text.slice(found.index + found[0].length + 1),
      };
      const isNewFile = path !== current;
      current = path;
      return isNewFile ? [{ style: 'file', text: path }, line] : line;
    }
    current = undefined;
    return false;
  };
}

function readSourceLine(text) {
  const found = SOURCE_LINE.exec(text);
  return found && { style: 'code', number: found[1], text: text.slice(found[0].length) };
}

function logStyle(start) {
  const level = DIAGNOSTIC.exec(start)?.[1];
  if (level) return { error: 'alarm', warning: 'heading', note: 'noise' }[level];
  return BUILD_FAILURE.test(start) ? 'alarm' : consoleStyle(start);
}

function readLogLine(whole) {
  const stamp = STAMP.exec(whole)?.[0] ?? '';
  const text = whole.slice(stamp.length);
  return { style: logStyle(text.slice(0, TELLING_LENGTH)), stamp, text };
}

function readLines(text) {
  const texts = printable(text).replace(/\n$/, '').split('\n');
  const readDiff = diffReader();
  const readGrep = grepReader(texts);
  return texts.flatMap((line) =>
    readDiff(line) || readSourceLine(line) || readGrep(line) || readLogLine(line));
}
