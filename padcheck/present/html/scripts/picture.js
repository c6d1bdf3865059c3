// The window of one cell of a result, drawn on the cells that it reads.

const MOST_PICTURE_ROWS = 8;
/** The words for each way in which a cell comes by its window. */
const RELATIONS = {
  reads: (source) => ({
    start: `Its window on the ${source} is at`,
    ifEmpty: `It reads no cell of the ${source}.`,
    legend: 'a cell in the window',
  }),
  'is-reached': (source) => ({
    start: `It is reached by the ${source} at`,
    ifEmpty: `No cell of the ${source} reaches it.`,
    legend: `a cell of the ${source} that reaches it`,
  }),
  'shares-windows': () => ({
    start: "The pool's windows that hold it cover",
    ifEmpty: 'No window of the pool holds it.',
    legend: 'a cell in those windows',
  }),
};
const relationWords = ({ relation, source }) => RELATIONS[relation](source);

/** For each spatial axis, what one side's cell reads. Undefined where that isn't known. */
function windowOf(side, cell, region) {
  const [image, , ...offsets] = cell.map((index, axis) => index - region[axis][0]);
  if (!hasCell(side, cell) || !side.windows?.[image]) return undefined;
  const [source, numbers] = side.windows[image];
  const axes = numbers.map(part).map(([size, before, after, windows], axis) => {
    if (!windows[offsets[axis]]) return undefined;
    const [runs, weights = [], divisor] = windows[offsets[axis]];
    const listed = runs.flatMap(([start, step, count]) => upTo(0, count).map((n) => start + n * step));
    const weighed = new Map(weights.map((weight, n) => [listed[n], weight]));
    const positions = listed.toSorted((a, b) => a - b);
    return { size, before, after, positions, read: new Set(positions), weights: weighed, divisor };
  });
  return axes.every(Boolean) ? { source, axes } : undefined;
}

function placeOf({ size, before, after }, position) {
  if (position >= 0 && position < size) return 'cell';
  return position >= -before && position < size + after ? 'padding' : 'outside';
}

/** The positions nearest to the windows' ends, so that both sides are drawn on the same ones. */
function drawnPositions(axes, most) {
  const ends = axes.flatMap(({ positions }) => (positions.length ? [positions[0], positions.at(-1)] : []));
  const low = Math.min(...ends, ...axes.map((axis) => Math.min(-axis.before, 0)));
  const high = Math.max(...ends, ...axes.map((axis) => axis.size + Math.max(axis.after, 0) - 1));
  const isRead = (position) => axes.some((axis) => axis.read.has(position));
  const anchors = ends.length ? ends : [0];
  const distance = (position) =>
    Math.min(...anchors.map((end) => Math.abs(end - position))) + (isRead(position) ? 0 : 2);
  const near = new Set(anchors.flatMap((end) => upTo(end - most, 2 * most + 1)));
  const chosen = [...near]
    .filter((position) => position >= low && position <= high)
    .sort((a, b) => distance(a) - distance(b) || a - b);
  const kept = chosen.slice(0, Math.max(most, new Set(ends).size)).sort((a, b) => a - b);
  const gapped = kept.flatMap((position, n) =>
    position > (n ? kept[n - 1] + 1 : low) ? [GAP, position] : position,
  );
  return kept.at(-1) < high ? [...gapped, GAP] : gapped;
}

/** The two axes that say most: those on which the windows differ, and then the longer ones. */
function drawnAxes(windows) {
  const worth = (axis) => {
    const each = windows.map((window) => window.axes[axis]);
    const asText = ({ positions, weights, divisor }) => `${positions};${[...weights.values()]};${divisor}`;
    const differ = new Set(each.map(asText)).size > 1;
    return 2 * differ + each.some(({ size, before, after }) => size > 1 || before > 0 || after > 0);
  };
  const ranked = windows[0].axes.map((_, axis) => axis).sort((a, b) => worth(b) - worth(a) || b - a);
  return lastTwo(ranked.filter((axis, place) => place === 0 || (place === 1 && worth(axis))).sort());
}

function positionsText(name, { positions }) {
  const [first, second] = positions;
  const isEven = positions.every((position, n) => position === first + n * (second - first));
  if (positions.length > 2 && isEven && second === first + 1)
    return `${name}=${spanText(first, positions.length)}`;
  if (positions.length === 2) return `${name}=${first} and ${second}`;
  if (positions.length <= 6) return `${name}=${positions.join(', ')}`;
  return `${name}=${first}, ${second} … ${positions.at(-1)}`;
}

function divisorSentence({ words }, window) {
  const factors = window.axes.map((axis) => axis.divisor);
  return factors.every(isPresent) && words.divisor(factors.reduce((product, factor) => product * factor));
}

function windowSentence(exhibit, window) {
  const names = exhibit.axes.slice(2);
  const { start, ifEmpty } = relationWords(exhibit);
  if (window.axes.some(({ positions }) => !positions.length)) return ifEmpty;
  const isOff = (axis) =>
    axis.weights.size && axis.positions.every((position) => placeOf(axis, position) === 'outside');
  const off = window.axes.findIndex(isOff);
  if (off >= 0) return `Its sample falls off the image on ${names[off]}, so it reads no cell.`;
  const worthSaying = (axis, n) => axis.size > 1 || String(axis.positions) !== '0' || n === names.length - 1;
  const spans = window.axes.flatMap((axis, n) => (worthSaying(axis, n) ? positionsText(names[n], axis) : []));
  return `${start} ${spans.join('; ')}.`;
}

/** The cell of the source from whose plane the numbers are taken: the first that is read and held. */
function planeRead(exhibit, window, cell) {
  const firstCell = (axis, n) =>
    axis.positions.find((position) => position >= (exhibit.sourceStart[n + 2] ?? 0)) ?? -1;
  return [window.source, exhibit.sourceHasChannels ? cell[1] : 0, ...window.axes.map(firstCell)];
}

/** A drawing for each side that has a window, on the same rows and columns. */
function drawWindows(exhibit, windows, cell, width) {
  const known = windows.filter(Boolean);
  if (!known.length) return [];
  const [down, across] = drawnAxes(known);
  const plane = [down, across].map((axis) => (isPresent(axis) ? axis + 2 : axis));
  const numberAt = (window, row, column) =>
    shortened(exhibit.sourceAt(onPlane(planeRead(exhibit, window, cell), plane, row, column)), 4);
  const on = (axis) => known.map((window) => window.axes[axis]);
  const rows = isPresent(down) ? drawnPositions(on(down), MOST_PICTURE_ROWS) : [0];
  const widest = drawnPositions(on(across), 16).filter(isPresent);
  const texts = widest.flatMap((column) => [
    String(column),
    ...rows.map((row) => numberAt(known[0], row, column)),
  ]);
  const weights = on(across).flatMap((axis) => [...axis.weights.values()].map((weight) => `×${weight}`));
  const columns = drawnPositions(on(across), columnsThatFit(width - 20, [...texts, ...weights]));

  function drawing(window) {
    const axisOf = (axis, indices) => ({
      name: exhibit.axes[axis + 2],
      indices,
      weights: window.axes[axis].weights,
    });
    function cellAt(row, column) {
      const pairs = [
        [window.axes[down], row],
        [window.axes[across], column],
      ].filter(([axis]) => axis);
      const places = pairs.map(([axis, position]) => placeOf(axis, position));
      const place = ['outside', 'padding', 'cell'].find((each) => places.includes(each));
      const isRead = pairs.every(([axis, position]) => axis.read.has(position));
      return el(
        'td',
        { class: classes(place, isRead && 'read') },
        place === 'cell' && numberAt(window, row, column),
      );
    }
    const rowAxis = isPresent(down) ? axisOf(down, rows) : ONE_ROW;
    const table = gridTable(rowAxis, axisOf(across, columns), cellAt, {
      class: 'grid window',
      'aria-label': 'The window',
    });
    const from = planeRead(exhibit, window, cell);
    const isFixed = (index, axis) => axis > 1 && !plane.includes(axis) && window.axes[axis - 2].size > 1;
    const fixed = from.flatMap((index, axis) =>
      isFixed(index, axis) || (axis === 0 && index !== cell[0]) ? `${exhibit.axes[axis]}=${index}` : [],
    );
    const hasNumbers = table.querySelector('td.cell:not(:empty)');
    const sentences = [
      windowSentence(exhibit, window),
      divisorSentence(exhibit, window),
      hasNumbers && fixed.length && `The numbers are those at ${fixed.join(' ')}.`,
    ];
    return [table, el('p', {}, sentences.filter(Boolean).join(' '))];
  }
  return windows.map((window) => window && drawing(window));
}
