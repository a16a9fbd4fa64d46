// The colours of a VM's console log.

const STAMP = /^\[ *\d+\.\d+\](\[ *[TC]\d+\])? ?/;
const ALARM = new RegExp('^(BUG:|WARNING:|UBSAN:|Oops|kernel BUG|Kernel panic|' +
  'INFO: (task|rcu)|general protection fault|Unable to handle|Internal error)');
const REPORT_HEADING = new RegExp('^(Call [Tt]race:|RIP:|(Read|Write) of size|' +
  '(Allocated|Freed) by task|Uninit was|The buggy address|Memory state around|stack backtrace:)');
const FRAME = /^\s*(\? )?[\w.]+(\+0x[0-9a-f]+\/0x[0-9a-f]+| \S+:\d+ \[inline\])/;
const NOISE = /^(R[A-Z0-9]{2}: |CS: |FS: |CR2: |DR\d: |Code: |={20}| *<\/?(TASK|IRQ)>$)/;

function consoleStyle(start) {
  if (ALARM.test(start)) return 'alarm';
  if (REPORT_HEADING.test(start)) return 'heading';
  const frame = FRAME.exec(start);
  if (frame) return frame[1] ? 'noise' : 'frame';
  return NOISE.test(start) ? 'noise' : 'plain';
}
