// A plane of a tensor as a table. Values and windows are both drawn with it.

const GAP = null;

/** `rows` and `columns` each have a name and indices, with a GAP wherever some are left out. */
function gridTable(rows, columns, cellAt, attributes) {
  const heading = (axis, index, scope) => {
    const isCopied = axis.weights?.size === 1 && axis.weights.get(index) === '1';
    const weight = !isCopied && axis.weights?.get(index);
    const words = index === GAP ? '…' : [index, weight && el('small', {}, `×${weight}`)];
    return el('th', { scope }, axis.name && words);
  };
  const line = (row) => {
    const cell = (column) =>
      row === GAP || column === GAP ? el('td', { class: 'gap' }) : cellAt(row, column);
    return el('tr', {}, heading(rows, row, 'row'), columns.indices.map(cell));
  };
  const corner = el('th', { scope: 'col' }, [rows.name, columns.name].filter(Boolean).join('╲'));
  const head = el(
    'tr',
    {},
    corner,
    columns.indices.map((column) => heading(columns, column, 'col')),
  );
  const table = el(
    'table',
    { class: 'grid', ...attributes },
    el('thead', {}, head),
    el('tbody', {}, rows.indices.map(line)),
  );
  return el('div', { class: 'scroller' }, table);
}

/** Gives all the columns of the grids in `node` one width, so that two sides line up. */
function evened(node) {
  const lengths = [...node.querySelectorAll('td, thead small')].map((each) => each.textContent.length);
  node.style.setProperty('--characters', Math.max(0, ...lengths));
  return node;
}

/** The rows of a grid that has only one axis. */
const ONE_ROW = { name: '', indices: [0] };

/** A cell with its indices on a grid's two axes replaced. The first axis may be undefined. */
const onPlane = (cell, [down, across], row, column) =>
  cell.map((index, axis) => (axis === down ? row : axis === across ? column : index));

const lastTwo = (axes) => [axes.at(-2), axes.at(-1)];

/** Only digits after the point are dropped, since zeros in place of others would look exact. */
function shortened(text, digits) {
  if (!/[.e]/.test(text ?? '')) return text;
  const value = Number(text);
  if (Math.abs(value) >= 1e7 || Math.abs(value) < 1e-4)
    return value.toExponential(digits - 1).replace(/\.?0*e\+?/, 'e');
  return String(Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

/** How many columns of these texts fit a width in pixels. */
function columnsThatFit(width, texts) {
  const longest = Math.max(2, ...texts.map((text) => text?.length ?? 0));
  return clamp(Math.floor((width - 36) / Math.max(longest * 7.25 + 9, 25)), 3, 16);
}

const spanText = (first, count) => (count === 1 ? `${first}` : `${first} to ${first + count - 1}`);
