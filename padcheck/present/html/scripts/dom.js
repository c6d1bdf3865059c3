// Builds elements. Text only ever goes in as text nodes, never as markup.

const isPresent = (value) => value !== null && value !== undefined && value !== false;

/** An attribute or a child that is null, undefined or false is left out. */
function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (isPresent(child)) content.append(child);
  node.replaceChildren(content);
  return node;
}

const classes = (...names) => names.filter(Boolean).join(' ') || null;
const button = (words, onclick, more = {}) => el('button', { type: 'button', onclick, ...more }, words);
const figure = (count) => count.toLocaleString('en');
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
const upTo = (start, count) => Array.from({ length: count }, (_, index) => start + index);
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

// A URL may have brackets in pairs, and doesn't end in a sentence's punctuation.
const WEB_ADDRESS = /(https?:\/\/(?:[^\s<>"()…]|\([^\s()]*\))*(?:[^\s<>"'().,;:!?…]|\([^\s()]*\)))/;

/** Text, with each web address in it as a link. */
function linked(text) {
  const link = (href) => el('a', { href, target: '_blank', rel: 'noopener noreferrer' }, href);
  return text.split(WEB_ADDRESS).map((piece, index) => (index % 2 ? link(piece) : piece));
}

const paragraph = (text, style) => el('p', { class: style }, linked(text));

/** The rows and columns by which an arrow key moves. Alt with an arrow is the browser's Back. */
function arrowOf(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return undefined;
  return { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
}

/** Redraws, and gives the focus back to the control that has the same data-key as before. */
function keepingFocus(container, redraw) {
  const key = container.contains(document.activeElement) && document.activeElement.dataset.key;
  redraw();
  if (key) container.querySelector(`[data-key="${key}"]`)?.focus({ preventScroll: true });
}

/** Makes a list of buttons one stop of Tab, which is the one that last had the focus. */
function oneTabStop(container) {
  container.addEventListener('focusin', ({ target }) => {
    if (!target.matches('.item')) return;
    container.querySelector('.item[tabindex="0"]')?.setAttribute('tabindex', -1);
    target.setAttribute('tabindex', 0);
  });
  return container;
}
