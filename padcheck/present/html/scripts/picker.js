// Which cell of an exhibit is picked, and the controls that pick another.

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

/** It is updated in place, since a field that is redrawn loses what is being typed. */
function cellPicker(exhibit, pick) {
  let cell;
  const fields = exhibit.region.map(([start, count], axis) => {
    const oninput = ({ target }) => target.value && pick(cell.with(axis, Math.round(target.valueAsNumber)));
    const onchange = ({ target }) => (target.value = cell[axis]);
    return el('input', { type: 'number', min: start, max: start + count - 1, oninput, onchange });
  });
  const labelled = (field, axis) => exhibit.region[axis][1] > 1 && el('label', {}, exhibit.axes[axis], field);
  const toNext = () => pick(nextDifference(exhibit, cell) ?? cell);
  const hasOther = nextDifference(exhibit, exhibit.first);
  const heading = el('h3', { 'aria-live': 'polite' });
  const controls = el(
    'div',
    { class: 'picker' },
    fields.map(labelled),
    hasOther && button('Next difference', toNext),
  );
  function show(picked) {
    cell = picked;
    fill(heading, cellHeading(exhibit, cell));
    fields.forEach((field, axis) => {
      if (field !== document.activeElement) field.value = cell[axis];
    });
  }
  return { node: el('div', { class: 'bar' }, heading, controls), show };
}
