/** @type {Map<string, number>} */
const widths = new Map();

/**
 * Writes as much of the text as fits, or nothing if that is under two letters.
 * @param {CanvasRenderingContext2D} context With the theme's font.
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
export function writeFitting(context, text, x, y, room) {
  const shown = text.slice(0, 400);
  let width = widths.get(shown);
  if (width === undefined) widths.set(shown, (width = context.measureText(shown).width));
  if (width <= room) return context.fillText(shown, x, y);
  const letters = Math.floor(((room - 9) / width) * shown.length);
  if (letters >= 2) context.fillText(`${shown.slice(0, letters)}…`, x, y, room);
}
