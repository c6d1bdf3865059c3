// The matrix of cases and backends. It is one stop of Tab, and the arrow keys move within it.

const FIRST_ROWS = 100;
const MORE_ROWS = 500;
const SHOWN_NODES = 3;

/** Each has a heading, and gives what a row has under it. A sweep's finding is on one backend only. */
function matrixColumns(rows, draw) {
  if (data.subject === 'finding') {
    return [
      { heading: 'backend', content: ({ cells }) => cells[0].label },
      { heading: 'verdict', content: ({ row, cells }) => draw(row, cells[0]) },
      { heading: 'when', style: 'prose', content: ({ row }) => row.when },
    ];
  }
  const cells = [...new Set(rows.flatMap((each) => each.cells))];
  const labels = new Set(cells.filter((cell) => !cell.written).map((cell) => cell.label));
  const isUnfiltered = FILTERS.every((name) => name === 'show' || !state[name]);
  const ofBackend = ({ name, failed }) => ({
    heading: [name, failed && el('span', { class: 'failed' }, "can't start")],
    content: ({ row, cells }) =>
      cells.filter((cell) => !cell.written && cell.label === name).map((cell) => draw(row, cell)),
  });
  const named = (cell) => `${cell.label.replace(/ \(recorded\)$/, '')}: ${cell.verdict}`;
  const written = {
    heading: 'written in the case',
    style: 'written',
    content: ({ row, cells }) =>
      cells
        .filter((cell) => cell.written && (cell.cause || !isUnfiltered))
        .map((cell) => draw(row, cell, named(cell))),
  };
  const backends = data.backends.filter(({ name, failed }) => labels.has(name) || (failed && isUnfiltered));
  const anyWritten = cells.some((cell) => cell.written && (cell.cause || !isUnfiltered));
  return [...backends.map(ofBackend), ...(anyWritten ? [written] : [])];
}

/** In an audit, it is followed by the model's nodes that the case stands for. */
function rowName({ name, nodes = [name] }) {
  const more = nodes.length > SHOWN_NODES && ` and ${figure(nodes.length - SHOWN_NODES)} more`;
  return [
    name,
    String(nodes) !== name && el('span', { class: 'faint' }, nodes.slice(0, SHOWN_NODES).join(', '), more),
  ];
}

/** The button that an arrow key leads to. Up and down keep to the column where the row has one there. */
function neighbour(from, [down, across]) {
  const [line, column] = [from.closest('tr'), from.closest('td').cellIndex];
  const itemsOf = (row) => [...(row?.querySelectorAll('.item') ?? [])];
  if (across) return itemsOf(line)[itemsOf(line).indexOf(from) + across];
  const away = (item) => Math.abs(item.closest('td').cellIndex - column);
  return itemsOf(down > 0 ? line.nextElementSibling : line.previousElementSibling).sort(
    (a, b) => away(a) - away(b),
  )[0];
}

function matrixView() {
  const results = new Map();
  let shown = { view: null, most: 0 };

  function verdictButton(row, cell, words = verdictWords(cell)) {
    const label = `${row.name} on ${cell.label}: ${[cell.verdict, cell.kind, cell.standing].filter(Boolean).join(', ')}`;
    const attributes = {
      class: classes('item chip', ...marksOf(cell)),
      tabindex: -1,
      'aria-label': label,
      title: cell.cause,
    };
    const made = button(words, () => openPanel({ row, cell }, ''), attributes);
    results.set(made, { row, cell });
    return made;
  }
  function onkeydown(event) {
    if (!results.has(event.target) || !arrowOf(event)) return;
    event.preventDefault();
    const next = neighbour(event.target, arrowOf(event));
    next?.focus();
    if (next && state.case) setState({ ...selecting(results.get(next)), from: '' }, { replace: true });
  }
  const node = oneTabStop(el('section', { id: 'cases', 'aria-label': 'Results', onkeydown }));

  function redraw(view, most = FIRST_ROWS) {
    shown = { view, most };
    results.clear();
    const columns = matrixColumns(view.rows, verdictButton);
    function line(each) {
      const cells = columns.map(({ style, content }) => el('td', { class: style }, content(each)));
      return el('tr', {}, el('th', { scope: 'row' }, rowName(each.row)), cells);
    }
    function showMore() {
      redraw(view, most + MORE_ROWS);
      node.querySelectorAll('tbody tr')[most].querySelector('.item')?.focus();
    }
    const headings = [data.subject, ...columns.map((column) => column.heading)].map((words) =>
      el('th', { scope: 'col' }, words),
    );
    const table = el(
      'table',
      { class: 'matrix' },
      el('thead', {}, el('tr', {}, headings)),
      el('tbody', {}, view.rows.slice(0, most).map(line)),
    );
    const left = view.rows.length - most;
    fill(node, [
      el('h2', {}, `Each ${data.subject}`),
      legend(OTHER_MARKS),
      view.rows.length
        ? el('div', { class: 'scroller' }, table)
        : paragraph(data.rows.length ? `No ${data.subject} fits the filters.` : 'There are none.'),
      left > 0 &&
        button(`Show ${figure(Math.min(left, MORE_ROWS))} more of the other ${figure(left)}`, showMore),
    ]);
    (node.querySelector('.item[title]') ?? node.querySelector('.item'))?.setAttribute('tabindex', 0);
  }

  /** Marks the result that the panel shows. */
  function select(selected) {
    const place = shown.view.rows.findIndex(({ row }) => row === selected?.row);
    if (place >= shown.most && place < shown.most + MORE_ROWS) redraw(shown.view, shown.most + MORE_ROWS);
    node.querySelector('[aria-current]')?.removeAttribute('aria-current');
    const [found] =
      [...results].find(([, { row, cell }]) => row === selected?.row && cell === selected.cell) ?? [];
    found?.setAttribute('aria-current', true);
  }
  return { node, redraw, select };
}
