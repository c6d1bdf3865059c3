// Two results side by side: the picked cell's window on each, and then their values.

const SIDE_BY_SIDE_FROM = 520;
const OF_VALUES = {
  first: 'the first that is wrong',
  differs: 'the values differ',
  output: 'The output',
  unknown: '·',
  divisor: (count) => `Its sum is divided by ${figure(count)}.`,
};
const marksIn = (exhibit) => [
  ['.cell.read', 'read', relationWords(exhibit).legend],
  ['.padding', 'padding', 'padding'],
  ['.outside.read', 'outside', 'past the input and its padding'],
  ['.wrong', 'wrong', exhibit.words.differs],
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
    sourceStart: source?.[0] ?? [],
    sourceHasChannels: Boolean(source) && source[0][1] + source[1][1] > 1,
  };
}

function windowCard(exhibit, number, cell, drawings) {
  const [side, name, drawing] = [exhibit.sides[number], exhibit.names[number], drawings[number]];
  const value = hasCell(side, cell) ? side.valueAt(cell) : 'no such cell';
  const isUndrawn = number === 1 && !drawing && drawings[0] && hasCell(side, cell);
  const why =
    isUndrawn && el('p', { class: 'faint' }, 'padcheck has no other window to draw for this cause.');
  const isDifferent =
    exhibit.wrongAt(cell) === '1' || hasCell(side, cell) !== hasCell(exhibit.sides[0], cell);
  const title = el(
    'h4',
    {},
    name,
    value && ': ',
    value && el('span', { class: classes('value', isDifferent && 'differs') }, value),
  );
  return [title, drawing, why];
}

function marksLegend(exhibit, drawn) {
  const entry = ([selector, style, words]) =>
    drawn.querySelector(selector) && el('li', {}, el('span', { class: `swatch ${style}` }), words);
  const hasWeights = drawn.querySelector('small');
  const isBare = exhibit.mixes_channels && drawn.querySelector('.window');
  return el(
    'ul',
    { class: 'marks' },
    marksIn(exhibit).map(entry),
    hasWeights && el('li', {}, '× gives the weight of a row or a column'),
    isBare && el('li', {}, 'a convolution of several channels is drawn without numbers'),
  );
}

function exhibitBody(exhibit, cell, pick, wholeWidth) {
  const numbers = [0, 1].filter((number) => exhibit.sides[number]);
  const isPaired = numbers.length === 2 && wholeWidth >= SIDE_BY_SIDE_FROM;
  const width = isPaired ? (wholeWidth - 16) / 2 : wholeWidth;
  const card = (content) => (number) => el('div', { class: `side side-${number}` }, content(number));
  const pair = (content) =>
    evened(el('div', { class: classes('pair', isPaired && 'beside') }, numbers.map(card(content))));

  const read = exhibit.sides.map((side) => windowOf(side, cell, exhibit.region));
  const drawings = drawWindows(exhibit, read, cell, width);
  const windows = pair((number) => windowCard(exhibit, number, cell, drawings));
  const view = valuesView(exhibit, cell, width);
  const values = pair((number) => [
    el('h4', {}, exhibit.names[number]),
    valuesGrid(exhibit, number, cell, view, pick),
  ]);
  const sentences = [
    shapeSentences(exhibit),
    cutSentences(exhibit, cell, view),
    placeholderSentences(values),
  ];
  return [
    windows,
    marksLegend(exhibit, windows),
    el('h3', {}, `${exhibit.words.output}: click a cell, or use the arrow keys`),
    values,
    marksLegend(exhibit, values),
    el('p', { class: 'cut' }, sentences.flat().join(' ')),
  ];
}

/** `key` names the picked cell in the URL. Call `redraw` once it is on the page, for its width. */
function exhibitView(exhibit, key) {
  const pick = (cell) => setState({ [key]: withinRegion(exhibit, cell).join('.') }, { replace: true });
  const [picker, body] = [cellPicker(exhibit, pick), el('div', {})];
  let drawn;
  function redraw() {
    const [cell, width] = [pickedCell(exhibit, state[key]), body.clientWidth];
    if (drawn === `${cell} in ${width}`) return;
    drawn = `${cell} in ${width}`;
    picker.show(cell);
    keepingFocus(body, () => fill(body, exhibitBody(exhibit, cell, pick, width)));
  }
  return { node: el('section', { class: 'exhibit' }, picker.node, body), redraw };
}
