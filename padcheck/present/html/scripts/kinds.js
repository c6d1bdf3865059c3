// How a result is marked, and the legend of those marks. No mark is told by its colour alone.

const isUnsupported = (cell) => cell.verdict === 'unsupported';
const KINDS = [
  ['bug', 'bug', "It breaks the framework's own documentation, or no reading allows it."],
  ['convention', 'convention', 'The framework follows a rule of its own, which a port must allow for.'],
  ['unspecified', 'unspecified', "The documentation doesn't settle it, or padcheck doesn't know."],
];
const OTHER_MARKS = [
  ['recorded', 'recorded', 'Output that was pasted into the case. It never fails the job.'],
  ['known', 'known', 'The baseline lists it, so it passes.'],
  ['ok', 'ok', 'It agrees with the reference.'],
  ['valueless', 'ok*', 'It passes, but its values were compared only in part, or not at all.'],
  ['unsupported', 'n/a', "Unsupported: it wasn't compared."],
  ['ported', 'n/a, port', 'Unsupported as it stands, but padcheck has a port of it.'],
];

function marksOf(cell) {
  if (cell.cause) return [cell.kind, cell.standing === 'known' && 'known'].filter(Boolean);
  if (isUnsupported(cell) && isPresent(cell.port)) return ['ported'];
  return [cell.valueless ? 'valueless' : cell.verdict];
}

function verdictWords(cell) {
  const verdict = isUnsupported(cell) ? 'n/a' : cell.verdict + (cell.valueless ? '*' : '');
  return [verdict, cell.standing, marksOf(cell).includes('ported') && 'port'].filter(Boolean).join(', ');
}

const chip = (style, words) => el('span', { class: `chip ${style}` }, words);

const usedMarks = new Set([...everyCell.flatMap(marksOf), ...data.faults.map((fault) => fault.kind)]);

function legend(marks) {
  const entry = ([style, words, meaning]) =>
    usedMarks.has(style) && el('li', {}, chip(style, words), el('span', {}, meaning));
  return el('ul', { class: 'legend', 'aria-label': 'Legend' }, marks.map(entry));
}
