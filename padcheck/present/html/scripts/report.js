// Puts the report together, and redraws it whenever the URL changes.

let filtered = { key: null, view: null };

/** Picking a result or a cell changes no filter, and so keeps the same view. */
function viewOf(chosen) {
  const key = JSON.stringify(FILTERS.map((name) => chosen[name]));
  if (key !== filtered.key) filtered = { key, view: matching(chosen) };
  return filtered.view;
}

const [filters, faults, matrix, notes, panel] = [
  filtersView(),
  faultsView(),
  matrixView(),
  notesView(),
  panelView(),
];
const page = el(
  'main',
  {},
  reportHeader(),
  filters.node,
  legend(KINDS),
  faults.node,
  matrix.node,
  notes.node,
);
let drawnView, lastItem;

/** `from` is 'faults' where that list opened it. */
function openPanel(result, from) {
  setState({ ...selecting(result), from });
  panel.node.focus();
}

const currentItem = () => (state.from === 'faults' ? faults : matrix).node.querySelector('[aria-current]');

const closePanel = () => setState({ ...selecting(null), from: '' });

/** Whether by a click, a link or Back, the focus goes into the panel, and then back to its list. */
function moveFocus(wasOpen) {
  const isOpen = !panel.node.hidden;
  const isAdrift = isOpen !== wasOpen && !page.contains(document.activeElement);
  if (isOpen) {
    lastItem = currentItem();
    if ((isAdrift || page.inert) && !panel.node.contains(document.activeElement)) panel.node.focus();
  } else if (isAdrift) (lastItem?.isConnected ? lastItem : filters.node.elements.q).focus();
}

function redrawReport() {
  const view = viewOf(state);
  if (view !== drawnView) {
    drawnView = view;
    faults.redraw(view);
    matrix.redraw(view);
    filters.redraw(view, notes.redraw());
  }
  const selected = selectedIn(view, state);
  document.title = selected
    ? `${selected.row.name} on ${selected.cell.label}: padcheck`
    : `padcheck: ${data.headline}`;
  document.body.classList.toggle('with-panel', Boolean(selected));
  page.inert = Boolean(selected) && !isBeside.matches;
  const before = currentItem();
  faults.select(selected);
  matrix.select(selected);
  if (currentItem() !== before) currentItem()?.scrollIntoView({ block: 'nearest' });
  const wasOpen = !panel.node.hidden;
  panel.redraw(selected, view);
  moveFocus(wasOpen);
}

addEventListener('keydown', (event) => {
  if (event.key !== 'Escape' || panel.node.hidden) return;
  event.preventDefault();
  closePanel();
});
addEventListener('resize', redrawReport);
document.body.append(page, panel.node);
followState(redrawReport);
