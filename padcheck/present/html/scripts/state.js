// What the reader is looking at. It is all in the URL, so that it can be sent on, and Back undoes it.

const stateInUrl = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
let state = stateInUrl();
let redrawPage;

/** An empty value removes its key. */
const stateWith = (changes) =>
  Object.fromEntries(Object.entries({ ...state, ...changes }).filter(([, value]) => value));

/** `replace` is for steps that are too small for Back to undo. */
function setState(changes, { replace = false } = {}) {
  state = stateWith(changes);
  const hash = `#${new URLSearchParams(state)}`;
  if (hash !== (location.hash || '#')) history[replace ? 'replaceState' : 'pushState'](null, '', hash);
  redrawPage();
}

function followState(redraw) {
  redrawPage = redraw;
  addEventListener('popstate', () => {
    state = stateInUrl();
    redraw();
  });
  redraw();
}
