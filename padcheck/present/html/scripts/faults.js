// The list of faults, which leads the page. Each opens its clearest result.

const FIRST_FAULTS = 25;

function faultItem({ fault, sightings }, place) {
  const [shown] = sightings;
  const attributes = { class: 'item', tabindex: place ? -1 : 0 };
  const title = button(fault.title, () => openPanel(shown, 'faults'), attributes);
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
  let listed = { view: null, most: 0 };
  const items = () => [...node.querySelectorAll('.item')];

  function onkeydown(event) {
    const [down, place] = [arrowOf(event)?.[0], items().indexOf(event.target)];
    if (!down || place < 0) return;
    event.preventDefault();
    const next = items()[place + down];
    next?.focus();
    if (!next || !state.case) return;
    const [shown] = listed.view.faults[place + down].sightings;
    setState({ ...selecting(shown), from: 'faults' }, { replace: true });
  }
  const node = oneTabStop(el('section', { id: 'faults', 'aria-label': 'Faults', onkeydown }));

  function redraw(view, most = FIRST_FAULTS) {
    listed = { view, most };
    const { faults } = view;
    const groups = [];
    faults.slice(0, most).forEach((each, place) => {
      if (groups.at(-1)?.heading !== each.fault.heading)
        groups.push({ heading: each.fault.heading, entries: [] });
      groups.at(-1).entries.push(faultItem(each, place));
    });
    function showAll() {
      redraw(view, Infinity);
      items()[most].focus();
    }
    const share = faults.length < data.faults.length ? `${figure(faults.length)} of ` : '';
    node.hidden = !data.faults.length;
    fill(node, [
      el('h2', {}, share + counted(data.faults.length, 'fault')),
      groups.map(({ heading, entries }) => [el('h3', {}, heading), el('ul', { class: 'entries' }, entries)]),
      faults.length > most && button(`Show the other ${figure(faults.length - most)}`, showAll),
    ]);
  }

  /** Marks the fault of the result that the panel shows. */
  function select(selected) {
    const place = listed.view.faults.findIndex(({ number }) => number === selected?.cell.fault);
    if (place >= listed.most && state.from === 'faults') redraw(listed.view, Infinity);
    node.querySelector('[aria-current]')?.removeAttribute('aria-current');
    items()[place]?.setAttribute('aria-current', true);
  }
  return { node, redraw, select };
}
