// The two results as grids of values, in which the reader picks a cell.

const MOST_ROWS = 10;
const hasCell = (side, cell) => Boolean(side) && cell.every((index, axis) => index < side.shape[axis]);

/** The page of indices that has the picked one. Pages are laid out around the first difference. */
function shownIndices({ region, first }, axis, picked, most) {
  const [start, count] = region[axis];
  const length = Math.min(most, count);
  const origin = clamp(first[axis] - Math.floor(length / 2), start, start + count - length);
  const page = origin + Math.floor((picked - origin) / length) * length;
  return upTo(clamp(page, start, start + count - length), length);
}

function valuesView(exhibit, cell, width) {
  const { plane, axes, sides, region, digits } = exhibit;
  const [down, across] = plane;
  const texts = sides
    .flatMap((side) => part(side?.values)?.[2].split(' ') ?? [])
    .map((text) => shortened(text, digits));
  const most = columnsThatFit(width, [...texts, String(region[across][0] + region[across][1])]);
  const along = (axis, count) => ({
    name: axes[axis],
    indices: shownIndices(exhibit, axis, cell[axis], count),
  });
  return [isPresent(down) ? along(down, MOST_ROWS) : ONE_ROW, along(across, most)];
}

function valuesGrid(exhibit, number, cell, [rows, columns], pick) {
  const { plane, sides, names, digits, words } = exhibit;
  const [side, other] = [sides[number], sides[1 - number]];
  function cellAt(row, column) {
    const here = onPlane(cell, plane, row, column);
    const [isOurs, isTheirs] = [hasCell(side, here), hasCell(other, here)];
    const isPicked = String(here) === String(cell);
    let mark = exhibit.wrongAt(here) === '1' && 'wrong';
    if (!isOurs) mark = isTheirs ? 'absent' : 'void';
    else if (!isTheirs && exhibit.shapesDiffer) mark = 'unmatched';
    const title = {
      wrong: words.differs,
      absent: `only ${names[1 - number]} has this cell`,
      unmatched: `only ${names[number]} has this cell`,
    }[mark];
    const attributes = {
      class: classes(mark, isPicked && 'picked'),
      title,
      'aria-selected': String(isPicked),
    };
    return el(
      'td',
      { ...attributes, onclick: () => pick(here) },
      isOurs && (shortened(side.valueAt(here), digits) ?? words.unknown),
    );
  }
  function onkeydown(event) {
    const move = arrowOf(event);
    if (!move) return;
    event.preventDefault();
    pick(onPlane(cell, plane, cell[plane[0]] + move[0], cell[plane[1]] + move[1]));
  }
  const label = `${names[number]}: the arrow keys pick a cell`;
  return gridTable(rows, columns, cellAt, {
    role: 'grid',
    tabindex: 0,
    'aria-label': label,
    'data-key': `grid-${number}`,
    onkeydown,
  });
}

/** Says which cells the grids leave out, and which the page doesn't have at all. */
function cutSentences({ axes, extent, region, plane }, cell, view) {
  const shown = extent.map((_, axis) => {
    const indices = view[plane.indexOf(axis)]?.indices ?? [cell[axis]];
    return [indices[0], indices.length];
  });
  const spans = (limits) =>
    limits
      .flatMap(([start, count], axis) =>
        count < extent[axis] ? `${axes[axis]}=${spanText(start, count)} of ${figure(extent[axis])}` : [],
      )
      .join(', ');
  const [inGrids, inPage] = [spans(shown), spans(region)];
  return [
    inGrids && `The grids show ${inGrids}.`,
    inGrids !== inPage && 'Pick another cell to see more.',
    inPage && (inGrids === inPage ? 'The page holds no more of it.' : `The page holds only ${inPage}.`),
  ].filter(Boolean);
}

function shapeSentences({ axes, sides, names, shapesDiffer }) {
  if (!shapesDiffer) return [];
  const [a, b] = sides.map((side) => side?.shape);
  if (!a) return ['The case has no output, so every cell is one too many.'];
  const parting = axes.flatMap((name, axis) =>
    a[axis] === b[axis]
      ? []
      : `on ${name}, ${names[0]} has ${counted(a[axis], 'cell')} and ${names[1]} has ${figure(b[axis])}`,
  );
  const hasValues = sides.every((side) => isPresent(side.values));
  return [`The shapes differ${hasValues ? ', so no values were compared' : ''}: ${parting.join('; ')}.`];
}

function placeholderSentences(grids) {
  const texts = new Set([...grids.querySelectorAll('td')].map((cell) => cell.textContent));
  return [
    texts.has('·') && "A dot is a cell whose value the page doesn't have.",
    texts.has('any') && '"any" is a cell that may hold anything.',
  ].filter(Boolean);
}
