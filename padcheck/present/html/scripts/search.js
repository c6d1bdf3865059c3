// Finds the words of a search in everything that the page says of a result.

const folded = (text) => text.toLowerCase().replaceAll('×', 'x');
const searchedWords = (query) =>
  folded(query ?? '')
    .split(/\s+/)
    .filter(Boolean);
const versions = new Map(data.backends.map(({ name, version }) => [name, version]));

/** Remembers each object's text. Most rows share their cells with others. */
function textOf(pieces) {
  const known = new Map();
  return (owner) => {
    if (!known.has(owner))
      known.set(owner, folded(pieces(owner).flat(Infinity).filter(isPresent).join('\n')));
    return known.get(owner);
  };
}

function cellProse(cell) {
  const fault = data.faults[cell.fault - 1];
  const ofFault = fault && [fault.heading, fault.title, fault.facts];
  return [
    cell.label,
    versions.get(cell.label),
    verdictWords(cell),
    cell.verdict,
    cell.kind,
    cell.facts.map(part),
    ofFault,
  ];
}

const codeOf = (...numbers) => numbers.filter(isPresent).map(joinedLines);
const tensorsOf = (row) => (part(row.tensors) ?? []).map(([title, text]) => [title, part(text)]);
const PROSE = [textOf((row) => [row.name, part(row.op), row.about.map(part), row.nodes]), textOf(cellProse)];
const CODE = [
  textOf((row) => [codeOf(row.file), tensorsOf(row)]),
  textOf((cell) => codeOf(cell.script?.[0], cell.port, cell.traceback)),
];

/** Code is searched only for a word that no prose has, since every script says "error" and "shape". */
function searchFor(query) {
  const within =
    ([ofRow, ofCell], word) =>
    (row, cell) =>
      ofRow(row).includes(word) || ofCell(cell).includes(word);
  const tests = searchedWords(query).map((word) => {
    const inProse = within(PROSE, word);
    return data.rows.some((row) => row.cells.some((cell) => inProse(row, part(cell))))
      ? inProse
      : within(CODE, word);
  });
  return (row, cell) => tests.every((test) => test(row, cell));
}
