// The blocks of text that both kinds of page have.

function pageHeader(command, ...more) {
  return el('header', {}, [
    el('p', { class: 'brand' }, command),
    el('h1', {}, data.headline),
    data.about.map((text) => paragraph(text)),
    data.problems.map((text) => paragraph(text, 'problem')),
    more,
  ]);
}

const factsList = (facts) =>
  el(
    'dl',
    {},
    facts.map(([label, text]) => [el('dt', {}, label), el('dd', {}, linked(text))]),
  );

function textTable(headings, rows, style) {
  const line = ([name, ...others]) =>
    el(
      'tr',
      {},
      el('th', { scope: 'row' }, name),
      others.map((text) => el('td', {}, text)),
    );
  const head = el(
    'tr',
    {},
    headings.map((name) => el('th', { scope: 'col' }, name)),
  );
  const table = el(
    'table',
    { class: `text ${style}` },
    el('thead', {}, head),
    el('tbody', {}, rows.map(line)),
  );
  return el('div', { class: 'scroller' }, table);
}
