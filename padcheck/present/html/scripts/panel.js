// The panel of one result. It is beside the page where there is room, and over it where there isn't.

const isBeside = matchMedia('(min-width: 1100px)');
const MOST_SIGHTINGS = 12;

function factsOf(cell) {
  const version = !cell.written && versions.get(cell.label);
  return [...cell.facts.map(part), ...(version ? [['version', version]] : [])];
}

/** The fault's title and, from any other of its results, the way to its example. */
function faultLine(selected, view) {
  const fault = data.faults[selected.cell.fault - 1];
  if (!fault) return null;
  const row = data.rows[fault.example[0]];
  const cell = row.cells.map(part).find(({ label }) => label === fault.example[1]);
  function toExample() {
    const example = selecting({ row, cell });
    setState({ ...example, ...(selectedIn(view, example) ? {} : noFilters()) });
  }
  const link = !isExampleOf(fault, selected) && button('See its example', toExample, { class: 'link' });
  return el('p', { class: 'fault' }, fault.title, ' ', link);
}

/** The other results of the same fault that the filters leave. */
function sameFault({ row, cell }, view) {
  const { number, sightings } = view.faults.find((each) => each.number === cell.fault) ?? {};
  const others = sightings?.filter((each) => each.row !== row || each.cell !== cell) ?? [];
  if (!others.length) return null;
  const item = (each) =>
    el(
      'li',
      {},
      button(`${each.row.name} on ${each.cell.label}`, () => openPanel(each, state.from), { class: 'link' }),
    );
  const onlyThese = !state.fault && button('Filter by this fault', () => filterBy({ fault: String(number) }));
  return el('section', {}, [
    el(
      'div',
      { class: 'bar' },
      el('h3', {}, `The same fault, in ${counted(others.length, 'other result')}`),
      onlyThese,
    ),
    el(
      'ul',
      {},
      others.slice(0, MOST_SIGHTINGS).map(item),
      others.length > MOST_SIGHTINGS && el('li', {}, `and ${figure(others.length - MOST_SIGHTINGS)} more`),
    ),
  ]);
}

function codeBlocks({ row, cell }) {
  const block = (title, number, fileName) =>
    isPresent(number) && codeBlock(title, joinedLines(number), fileName);
  const tensors = tensorsOf(row).map(([title, text]) => codeBlock(title, text));
  const isUnscripted = cell.cause && !cell.script && !cell.written && 'file' in row;
  return [
    block('What the converter emitted', cell.emitted),
    block('Traceback', cell.traceback),
    block('Port', cell.port, `${row.stem}-port.txt`),
    block('Case file', row.file, `${row.stem}.yaml`),
    row.file === null && paragraph('The case lists too many numbers to show its file here.', 'faint'),
    cell.script && block('Repro script', cell.script[0], row.stem + cell.script[1]),
    isUnscripted &&
      paragraph(
        'The page has no script for this result. Give the case file to padcheck run or padcheck repro.',
        'faint',
      ),
    tensors,
  ];
}

function exhibitsOf(cell) {
  const whole = isPresent(cell.whole) && exhibitView(readExhibit(cell.whole, ['Expected', 'Got']), 'cell');
  const [number, held, wasKept] = cell.step ?? [];
  const step =
    cell.step && exhibitView(readExhibit(held, ['Expected', wasKept ? 'Got' : 'With the cause']), 'step');
  const heading =
    step && el('h3', { class: 'step' }, `Step ${number} alone, on the input that the reference gives it`);
  return { nodes: [whole && whole.node, heading, step && step.node], views: [whole, step].filter(Boolean) };
}

function panelView() {
  let shown = { selected: null, view: null, exhibits: [] };

  /** The result or the fault before or after the one that is shown. */
  function beside(step) {
    const { view, selected } = shown;
    const steps = stepsOf(view, state);
    const isShown = ({ row, cell }) =>
      state.from === 'faults'
        ? cell.fault === selected.cell.fault
        : row === selected.row && cell === selected.cell;
    const place = steps.findIndex(isShown);
    return place < 0 ? steps.find(({ row }) => row === selected.row) : steps[place + step];
  }
  const go = (step) => beside(step) && setState(selecting(beside(step)), { replace: true });
  function onkeydown(event) {
    const across = arrowOf(event)?.[1];
    if (across && (event.target === node || event.target.closest('.top'))) go(across);
  }
  const node = el('aside', {
    id: 'panel',
    tabindex: -1,
    hidden: '',
    'aria-labelledby': 'panel-title',
    'data-key': 'panel',
    onkeydown,
  });

  function draw(selected, view) {
    const { row, cell } = selected;
    const { nodes, views } = exhibitsOf(cell);
    shown = { selected, view, from: state.from, exhibits: views };
    const mover = (words, step) =>
      button(words, () => go(step), { 'data-key': words, 'aria-disabled': String(!beside(step)) });
    const marks = [
      chip(
        classes(...marksOf(cell)),
        [isUnsupported(cell) ? cell.verdict : verdictWords(cell), cell.kind].filter(Boolean).join(', '),
      ),
    ];
    fill(node, [
      el(
        'div',
        { class: 'top bar' },
        el('span', {}, marks),
        mover('Previous', -1),
        mover('Next', 1),
        button('Close', closePanel, { 'data-key': 'Close' }),
      ),
      el('h2', { id: 'panel-title' }, `${row.name} on ${cell.label}`),
      faultLine(selected, view),
      row.about.map((text) => paragraph(part(text), 'faint')),
      factsList(factsOf(cell)),
      nodes,
      codeBlocks(selected),
      sameFault(selected, view),
    ]);
  }

  function redraw(selected, view) {
    node.hidden = !selected;
    if (!selected) {
      shown.selected = null;
      return;
    }
    const isSame = selected.row === shown.selected?.row && selected.cell === shown.selected.cell;
    const hadFocus = node.contains(document.activeElement);
    if (!isSame || view !== shown.view || state.from !== shown.from)
      keepingFocus(node, () => draw(selected, view));
    if (hadFocus && !node.contains(document.activeElement)) node.focus();
    if (!isSame) node.scrollTop = 0;
    shown.exhibits.forEach((exhibit) => exhibit.redraw());
  }
  return { node, redraw };
}
