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

const faultOf = (cell) => data.faults[cell.fault - 1] ?? {};
const codeOf = (...numbers) => numbers.filter(isPresent).map(joinedLines);
const tensorsOf = (row) => (part(row.tensors) ?? []).map(([title, text]) => [title, part(text)]);

const PROSE = {
  ofRow: textOf((row) => [row.name, part(row.op), row.about.map(part), row.nodes, row.when]),
  ofCell: textOf((cell) => [
    [cell.label, versions.get(cell.label), verdictWords(cell), cell.verdict, cell.kind],
    [cell.facts.map(part), faultOf(cell).heading, faultOf(cell).title],
  ]),
};
/** Every script says "error" and "shape", and a fault's facts name other cases and backends. */
const THE_REST = {
  ofRow: textOf((row) => [codeOf(row.file), tensorsOf(row)]),
  ofCell: textOf((cell) => [codeOf(cell.script?.[0], cell.port, cell.traceback, cell.emitted), faultOf(cell).facts]),
};

/** Whether a result has every word. The rest is searched only if no result's prose has them. */
function searchFor(query) {
  const words = searchedWords(query);
  const has = ({ ofRow, ofCell }, row, cell, word) =>
    ofRow(row).includes(word) || ofCell(cell).includes(word);
  const inProse = (row, cell) => words.every((word) => has(PROSE, row, cell, word));
  if (data.rows.some((row) => row.cells.some((cell) => inProse(row, part(cell))))) return inProse;
  return (row, cell) => words.every((word) => has(PROSE, row, cell, word) || has(THE_REST, row, cell, word));
}
