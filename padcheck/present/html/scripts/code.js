// A block of code, with Copy and Download.

function download(text, name) {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  el('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A page that is served over plain HTTP has no clipboard. The reader then copies the selection. */
async function copy(text, shown) {
  try {
    await navigator.clipboard.writeText(text);
    return 'Copied.';
  } catch {
    getSelection().selectAllChildren(shown);
    return 'Selected. Press Ctrl+C to copy.';
  }
}

function codeBlock(title, text, fileName) {
  const shown = el('pre', { tabindex: 0, role: 'group', 'aria-label': title }, text);
  const status = el('span', { class: 'faint', role: 'status' });
  const copyIt = async () => fill(status, await copy(text, shown));
  const controls = [
    button('Copy', copyIt, { 'aria-label': `Copy: ${title}` }),
    fileName && button('Download', () => download(text, fileName), { 'aria-label': `Download: ${title}` }),
  ];
  return el(
    'section',
    { class: 'code' },
    el('div', { class: 'bar' }, el('h3', {}, title), status, controls),
    shown,
  );
}
