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
let drawnView;
let opener;

function openPanel(result, from = opener) {
  opener = from;
  setState(selecting(result));
  panel.node.focus();
}

/** The focus goes back to the fault that opened the panel, or else to the result that it showed. */
function closePanel() {
  const isFromFault = faults.node.contains(opener ?? null);
  const target = isFromFault ? opener : matrix.node.querySelector('[aria-current]');
  const hadFocus = !page.contains(document.activeElement);
  setState(selecting(null));
  if (hadFocus) (target ?? filters.node.elements.q).focus();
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
  matrix.select(selected);
  panel.redraw(selected, view);
  if (page.inert && !panel.node.contains(document.activeElement)) panel.node.focus();
}

addEventListener('keydown', (event) => {
  if (event.key !== 'Escape' || panel.node.hidden) return;
  event.preventDefault();
  closePanel();
});
addEventListener('resize', redrawReport);
document.body.append(page, panel.node);
followState(redrawReport);
