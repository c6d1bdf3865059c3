// The page's data. A text or a structure that may repeat is the number of one of its parts.

const data = JSON.parse(document.getElementById('data').textContent);
const part = (number) => (isPresent(number) ? data.parts[number] : undefined);
const joinedLines = (number) => part(number).map(part).join('\n');

/** The value of each cell of a tensor's excerpt, as text. A cell outside it is undefined. */
function excerpt(number) {
  if (!isPresent(number)) return () => undefined;
  const [start, lengths, text] = part(number);
  const values = text.split(' ');
  return (cell) => {
    const offsets = cell.map((index, axis) => index - start[axis]);
    if (offsets.some((offset, axis) => offset < 0 || offset >= lengths[axis])) return undefined;
    return values[offsets.reduce((flat, offset, axis) => flat * lengths[axis] + offset)];
  };
}
