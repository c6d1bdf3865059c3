// What the page says of the run as a whole: its headline at the top, and its backends and notes at the end.

const OPEN_LINES = 12;
/** More than these would push the faults off the screen, so they join the notes. */
const OPEN_NOTICES = 3;
const allNotes = [...(data.notices.length > OPEN_NOTICES ? data.notices : []), ...data.notes];
const outlined = (lines) => lines.map(([depth, text]) => paragraph(text, `depth-${depth}`));

function reportHeader() {
  const jump = (id, words) =>
    button(words, () => document.getElementById(id).scrollIntoView(), { class: 'link' });
  const toNotes = allNotes.length ? `Backends and ${counted(allNotes.length, 'note')}` : 'Backends';
  return pageHeader('padcheck', [
    data.caveats ? paragraph(data.caveats, 'caveats') : null,
    data.notices.length <= OPEN_NOTICES && data.notices.map(outlined),
    el('nav', { 'aria-label': 'Sections' }, jump('cases', `Each ${data.subject}`), jump('notes', toNotes)),
  ]);
}

function notesView() {
  const node = el('section', { id: 'notes', 'aria-label': 'Backends and notes' });

  /** Leaves what the search finds, and returns how many notes that is. */
  function redraw() {
    const words = searchedWords(state.q);
    const isFound = (pieces) => words.every((word) => folded(pieces.join(' ')).includes(word));
    const notes = allNotes.filter((lines) => isFound(lines.map(([, text]) => text)));
    const isOpen = words.length > 0 || notes.flat().length <= OPEN_LINES;
    const note = ([first, ...rest]) =>
      rest.length
        ? el('details', { open: isOpen && '' }, el('summary', {}, first[1]), outlined(rest))
        : outlined([first]);
    const [headings, rows] = data.summary;
    fill(node, el('h2', {}, 'Backends and notes'), textTable(headings, rows, 'summary'), notes.map(note));
    return notes.length;
  }
  return { node, redraw };
}
