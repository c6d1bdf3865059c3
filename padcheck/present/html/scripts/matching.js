// Which results the filters leave. The faults, the matrix and the panel all show these and no others.

const FILTERS = ['q', 'show', 'kind', 'backend', 'op', 'cause', 'fault'];
const everyCell = [...new Set(data.rows.flatMap((row) => row.cells))].map(part);
const hasMismatch = everyCell.some((cell) => cell.cause);

/** A search is of every case, unless the reader has said otherwise. */
const shownCases = (chosen) =>
  chosen.show ?? (hasMismatch && !chosen.q && !data.showsAll ? 'mismatches' : 'all');

/** Each of `rows` has the cells to draw, and among those the `hits` for which it is there. */
function matching(chosen) {
  const [show, isFound] = [shownCases(chosen), searchFor(chosen.q)];
  function isHit(cell) {
    if (show === 'failing') return cell.fails;
    return show !== 'mismatches' || cell.cause;
  }
  const fits = (cell) =>
    (!chosen.backend || cell.label === chosen.backend) &&
    (!chosen.kind || cell.kind === chosen.kind) &&
    (!chosen.cause || cell.cause === chosen.cause) &&
    (!chosen.fault || cell.fault === Number(chosen.fault));
  const rows = [];
  for (const row of data.rows) {
    if (chosen.op && part(row.op) !== chosen.op) continue;
    const cells = row.cells.map(part).filter((cell) => fits(cell) && isFound(row, cell));
    const hits = cells.filter(isHit);
    if (hits.length) rows.push({ row, cells, hits });
  }
  const hits = rows.flatMap(({ row, hits }) => hits.map((cell) => ({ row, cell })));
  return { rows, hits, faults: matchingFaults(hits, chosen.kind) };
}

const isExampleOf = ({ example }, { row, cell }) =>
  row === data.rows[example[0]] && cell.label === example[1];

/** Each with its sightings among the hits, of which its example comes first. */
function matchingFaults(hits, kind) {
  const found = data.faults.map((fault, index) => ({ fault, number: index + 1, sightings: [] }));
  for (const hit of hits) {
    if (!hit.cell.fault) continue;
    const { fault, sightings } = found[hit.cell.fault - 1];
    if (isExampleOf(fault, hit)) sightings.unshift(hit);
    else sightings.push(hit);
  }
  return found.filter(({ fault, sightings }) => sightings.length && (!kind || fault.kind === kind));
}

/** The result that the URL names, if the filters leave it. */
function selectedIn(view, chosen) {
  const { row, cells } = view.rows.find(({ row }) => row.name === chosen.case) ?? {};
  const cell = cells?.find(({ label }) => label === chosen.on);
  return cell && { row, cell };
}

/** What Previous and Next go through: the list from which the panel was opened. */
const stepsOf = (view, chosen) =>
  chosen.from === 'faults' ? view.faults.map(({ sightings }) => sightings[0]) : view.hits;

const selecting = (result) => ({ case: result?.row.name, on: result?.cell.label, cell: '', step: '' });
