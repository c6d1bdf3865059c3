// Puts the page of a diff together. The URL says which differences are open, and which cells are picked.

const OPEN_AT_FIRST = 3;
const OF_WINDOWS = {
  first: 'the first whose windows differ',
  differs: 'the windows differ',
  output: 'The output on this axis',
  unknown: '',
  divisor: (count) => `The mean counts ${counted(count, 'cell')} on this axis.`,
};

function openNumbers() {
  return new Set(state.open ? state.open.split('.').map(Number).filter(Boolean) : upTo(1, OPEN_AT_FIRST));
}

/** Its picture is drawn only while it is open. */
function differenceView({ layers, cause, facts, exhibit, change }, index) {
  const number = index + 1;
  const picture =
    isPresent(exhibit) && exhibitView(readExhibit(exhibit, ['A', 'B'], OF_WINDOWS), `cell${number}`);
  function onclick(event) {
    event.preventDefault();
    const open = openNumbers();
    if (!open.delete(number)) open.add(number);
    setState({ open: [...open].join('.') || 'none' });
  }
  const [says, code] = change ?? [];
  const node = el('details', { class: 'difference' }, [
    el('summary', { onclick }, layers ? el('strong', {}, layers) : null, el('span', {}, cause)),
    factsList(facts),
    picture && picture.node,
    change && [el('h3', {}, 'Changing B'), paragraph(says), code ? codeBlock('Code for B', code) : null],
  ]);
  function redraw(open) {
    node.open = open.has(number);
    if (node.open && picture) picture.redraw();
  }
  return { node, redraw };
}

const differences = data.differences.map(differenceView);
const unpaired = data.unpaired.length > 0 && [
  el('h2', {}, 'Not compared'),
  textTable(['layer', 'side', 'settings', 'why'], data.unpaired, 'unpaired'),
];
function redrawDiff() {
  const open = openNumbers();
  differences.forEach((each) => each.redraw(open));
}

document.title = `padcheck diff: ${data.headline}`;
document.body.append(
  el('main', { class: 'diff' }, [
    pageHeader('padcheck diff'),
    differences.length > 0 && el('h2', {}, counted(differences.length, 'difference')),
    differences.map((each) => each.node),
    unpaired,
    data.notes.length > 0 && [el('h2', {}, 'Notes'), data.notes.map((text) => paragraph(text))],
  ]),
);
addEventListener('resize', redrawDiff);
followState(redrawDiff);
