// Two results side by side: the picked cell's window on each, and then their values.

const SIDE_BY_SIDE_FROM = 520;
const OF_VALUES = {
  first: 'the first that is wrong',
  differs: 'the values differ',
  result: 'The result',
  unknown: '·',
};
const marksIn = (words) => [
  ['.cell.read', 'read', 'a cell in the window'],
  ['.padding', 'padding', 'padding'],
  ['.outside.read', 'outside', 'past the input and its padding'],
  ['.wrong', 'wrong', words.differs],
  ['.unmatched', 'unmatched', 'only this side has the cell'],
  ['.absent', 'absent', 'only the other side has it'],
];

function readExhibit(number, names, words = OF_VALUES) {
  const held = part(number);
  const sides = held.sides.map(part).map((side) => side && { ...side, valueAt: excerpt(side.values) });
  const shapes = sides.filter(Boolean).map((side) => side.shape);
  const extent = shapes[0].map((_, axis) => Math.max(...shapes.map((shape) => shape[axis])));
  const longAxes = held.region.flatMap(([, count], axis) => (count > 1 ? axis : []));
  const source = part(held.source);
  return {
    ...held,
    ...part(held.terms),
    names,
    words,
    sides,
    extent,
    plane: lastTwo(longAxes.length ? longAxes : [extent.length - 1]),
    shapesDiffer: shapes.length === 2 ? String(shapes[0]) !== String(shapes[1]) : !sides[0],
    wrongAt: excerpt(held.wrong),
    sourceAt: excerpt(held.source),
    sourceHasChannels: Boolean(source) && source[0][1] + source[1][1] > 1,
  };
}

const cellText = ({ axes, extent }, cell) =>
  cell.flatMap((index, axis) => (extent[axis] > 1 ? `${axes[axis]}=${index}` : [])).join(' ') ||
  `${axes.at(-1)}=0`;

function cellHeading(exhibit, cell) {
  const named = `Cell ${cellText(exhibit, cell)}`;
  if (String(cell) !== String(exhibit.first)) return named;
  if (exhibit.wrongAt(cell) === '1') return `${named}, ${exhibit.words.first}`;
  return hasCell(exhibit.sides[0], cell) !== hasCell(exhibit.sides[1], cell) && exhibit.shapesDiffer
    ? `${named}, which only one side has`
    : named;
}

const withinRegion = ({ region }, cell) =>
  region.map(([start, count], axis) => clamp(cell[axis], start, start + count - 1));

function pickedCell(exhibit, written) {
  const cell = (written ?? '').split('.').map((index) => Number.parseInt(index));
  return cell.length === exhibit.first.length && cell.every(Number.isInteger)
    ? withinRegion(exhibit, cell)
    : exhibit.first;
}

/** The next cell that differs, starting again from the first at the end. */
function nextDifference(exhibit, cell) {
  const { region, sides } = exhibit;
  const extend = (cells, [start, count]) =>
    cells.flatMap((each) => upTo(start, count).map((index) => [...each, index]));
  const cells = region.reduce(extend, [[]]);
  const after = cells.findIndex((each) => String(each) === String(cell)) + 1;
  const isOneSided = (each) => exhibit.shapesDiffer && hasCell(sides[0], each) !== hasCell(sides[1], each);
  const differs = (each) => exhibit.wrongAt(each) === '1' || isOneSided(each);
  return [...cells.slice(after), ...cells.slice(0, after - 1)].find(differs);
}

function cellPicker(exhibit, cell, pick) {
  function field([start, count], axis) {
    const onchange = ({ target }) => pick(cell.with(axis, Math.round(target.valueAsNumber) || 0));
    const limits = { min: start, max: start + count - 1, value: cell[axis] };
    return (
      count > 1 &&
      el(
        'label',
        {},
        exhibit.axes[axis],
        el('input', { type: 'number', ...limits, 'data-key': `index-${axis}`, onchange }),
      )
    );
  }
  const next = nextDifference(exhibit, cell);
  const onward = next && button('Next difference', () => pick(next), { 'data-key': 'next' });
  return el('div', { class: 'picker' }, exhibit.region.map(field), onward);
}

function windowCard(exhibit, number, cell, drawings) {
  const [side, name, drawing] = [exhibit.sides[number], exhibit.names[number], drawings[number]];
  const value = hasCell(side, cell) ? side.valueAt(cell) : 'no such cell';
  const isUndrawn = number === 1 && !drawing && drawings[0] && hasCell(side, cell);
  const why =
    isUndrawn && el('p', { class: 'faint' }, 'No other window is drawn, since the cause names none.');
  const isDifferent =
    exhibit.wrongAt(cell) === '1' || hasCell(side, cell) !== hasCell(exhibit.sides[0], cell);
  const title = el(
    'h4',
    {},
    name,
    value && ': ',
    value && el('span', { class: classes('value', isDifferent && 'differs') }, value),
  );
  return el('div', { class: `side side-${number}` }, title, drawing, why);
}

function marksLegend(exhibit, drawn) {
  const entry = ([selector, style, words]) =>
    drawn.querySelector(selector) && el('li', {}, el('span', { class: `swatch ${style}` }), words);
  const hasWeights = drawn.querySelector('small');
  return el(
    'ul',
    { class: 'marks' },
    marksIn(exhibit.words).map(entry),
    hasWeights && el('li', {}, '× gives the weight of a row or a column'),
  );
}

/** `key` names the picked cell in the URL. Call `redraw` once it is on the page, for its width. */
function exhibitView(exhibit, key) {
  const node = el('section', { class: 'exhibit' });
  const pick = (cell) => setState({ [key]: withinRegion(exhibit, cell).join('.') }, { replace: true });
  function draw() {
    const cell = pickedCell(exhibit, state[key]);
    const numbers = [0, 1].filter((number) => exhibit.sides[number]);
    const isPaired = numbers.length === 2 && node.clientWidth >= SIDE_BY_SIDE_FROM;
    const width = isPaired ? (node.clientWidth - 16) / 2 : node.clientWidth;
    const pair = (cards) => el('div', { class: classes('pair', isPaired && 'beside') }, cards);
    const drawings = drawWindows(
      exhibit,
      exhibit.sides.map((side) => windowOf(side, cell, exhibit.region)),
      cell,
      width,
    );
    const windows = pair(numbers.map((number) => windowCard(exhibit, number, cell, drawings)));
    const view = valuesView(exhibit, cell, width);
    const grid = (number) =>
      el(
        'div',
        { class: `side side-${number}` },
        el('h4', {}, exhibit.names[number]),
        valuesGrid(exhibit, number, cell, view, pick),
      );
    const values = pair(numbers.map(grid));
    const sentences = [
      ...shapeSentences(exhibit),
      ...cutSentences(exhibit, cell, view),
      ...placeholderSentences(values),
    ];
    fill(node, [
      el('div', { class: 'bar' }, el('h3', {}, cellHeading(exhibit, cell)), cellPicker(exhibit, cell, pick)),
      windows,
      marksLegend(exhibit, windows),
      el('h3', {}, `${exhibit.words.result}: click a cell, or use the arrow keys`),
      values,
      marksLegend(exhibit, values),
      el('p', { class: 'cut' }, sentences.join(' ')),
    ]);
  }
  return { node, redraw: () => keepingFocus(node, draw) };
}
