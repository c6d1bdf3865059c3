// The search box and the filters. They show what the URL says, and change only the URL.

const distinct = (values) => [...new Set(values.filter(Boolean))].sort();

/** If the panel is open on a result that the new filters hide, it moves to the first that they leave. */
function filterBy(changes, options) {
  const chosen = stateWith(changes);
  const view = viewOf(chosen);
  const moves = state.case && !selectedIn(view, chosen);
  setState({ ...changes, ...(moves ? selecting(stepsOf(view, chosen)[0]) : {}) }, options);
}

const noFilters = () => Object.fromEntries(FILTERS.map((name) => [name, '']));

function choice(name, label, options) {
  const onchange = ({ target }) => filterBy({ [name]: target.value });
  return el(
    'select',
    { name, 'aria-label': label, onchange },
    options.map(([value, words]) => el('option', { value }, words)),
  );
}

const anyOf = (name, values) =>
  values.length > 0 && choice(name, name, [['', `any ${name}`], ...values.map((value) => [value, value])]);

function filtersView() {
  const oninput = ({ target }) =>
    filterBy({ q: target.value }, { replace: Boolean(state.q && target.value) });
  const shows = [
    ['all', `all ${data.subject}s`],
    ['mismatches', 'with a mismatch'],
    data.hasBaseline && ['failing', 'failing the job'],
  ];
  const clear = button('Clear', () => filterBy(noFilters()), { 'aria-label': 'Clear the filters' });
  const status = el('span', { class: 'faint', role: 'status' });
  const node = el(
    'form',
    { role: 'search', autocomplete: 'off', onsubmit: (event) => event.preventDefault() },
    [
      el('input', { name: 'q', type: 'search', placeholder: 'Search', 'aria-label': 'Search', oninput }),
      hasMismatch &&
        (data.subject === 'case' || data.hasBaseline) &&
        choice('show', 'show', shows.filter(Boolean)),
      anyOf('kind', distinct(everyCell.map((cell) => cell.kind))),
      anyOf('backend', distinct(everyCell.map((cell) => cell.label))),
      anyOf('op', distinct(data.rows.map((row) => part(row.op)))),
      anyOf('cause', distinct(everyCell.map((cell) => cell.cause))),
      clear,
      status,
    ],
  );
  function redraw(view, notes) {
    for (const field of node.querySelectorAll('[name]')) {
      const value = field.name === 'show' ? shownCases(state) : (state[field.name] ?? '');
      if (field.value !== value) field.value = value;
    }
    clear.hidden = !FILTERS.some((name) => state[name]) && document.activeElement !== clear;
    const ofFault = state.fault ? ', with one fault' : '';
    const inNotes = state.q && notes ? `, and ${counted(notes, 'note')} below` : '';
    fill(
      status,
      `${figure(view.rows.length)} of ${counted(data.rows.length, data.subject)}${ofFault}${inNotes}`,
    );
  }
  return { node, redraw };
}
