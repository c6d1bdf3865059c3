// The list of faults, which leads the page. Each opens its clearest result.

const FIRST_FAULTS = 25;

function faultItem({ fault, sightings }, place) {
  const [shown] = sightings;
  const attributes = { class: 'item', tabindex: place ? -1 : 0 };
  const title = button(fault.title, ({ target }) => openPanel(shown, target), attributes);
  const marks = classes(fault.kind, shown.cell.standing === 'known' && 'known');
  const sentence = isExampleOf(fault, shown) && paragraph(fault.sentence, 'sentence');
  return el(
    'li',
    {},
    chip(marks, fault.kind),
    el('div', {}, title, sentence, paragraph(fault.facts, 'faint')),
  );
}

function faultsView() {
  function onkeydown(event) {
    const items = [...node.querySelectorAll('.item')];
    const [move, place] = [arrowOf(event), items.indexOf(event.target)];
    if (!move?.[0] || place < 0) return;
    event.preventDefault();
    items[place + move[0]]?.focus();
  }
  const node = oneTabStop(el('section', { id: 'faults', 'aria-label': 'Faults', onkeydown }));

  function redraw(view, most = FIRST_FAULTS) {
    const { faults } = view;
    const groups = [];
    faults.slice(0, most).forEach((each, place) => {
      if (groups.at(-1)?.heading !== each.fault.heading)
        groups.push({ heading: each.fault.heading, items: [] });
      groups.at(-1).items.push(faultItem(each, place));
    });
    function showAll() {
      redraw(view, Infinity);
      node.querySelectorAll('.item')[most].focus();
    }
    const share = faults.length < data.faults.length ? `${figure(faults.length)} of ` : '';
    node.hidden = !data.faults.length;
    fill(node, [
      el('h2', {}, share + counted(data.faults.length, 'fault')),
      groups.map(({ heading, items }) => [el('h3', {}, heading), el('ul', { class: 'entries' }, items)]),
      faults.length > most && button(`Show the other ${figure(faults.length - most)}`, showAll),
    ]);
  }
  return { node, redraw };
}
