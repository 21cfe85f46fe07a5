/**
 * Gives the canvas one pixel for each of the screen's, and a context that counts in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function sharpContext(canvas, width, height) {
  const ratio = window.devicePixelRatio;
  const across = Math.max(Math.round(width * ratio), 1);
  const down = Math.max(Math.round(height * ratio), 1);
  if (canvas.width !== across || canvas.height !== down) {
    canvas.width = across;
    canvas.height = down;
  }
  canvas.style.width = `${across / ratio}px`;
  canvas.style.height = `${down / ratio}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.textBaseline = "middle";
  return context;
}

/**
 * Gives a function that has `draw` run before the next frame, once however often it is called. A change of the
 * element's size, the screen's density or the theme calls it too.
 * @param {HTMLElement} element
 * @param {() => void} draw
 */
export function redrawer(element, draw) {
  let asked = false;
  const ask = () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      if (element.clientWidth > 0) draw();
    });
  };
  const watchDensity = () => {
    matchMedia(`(resolution: ${window.devicePixelRatio}dppx)`).addEventListener("change", watchDensity, { once: true });
    ask();
  };
  watchDensity();
  new ResizeObserver(ask).observe(element);
  window.addEventListener("themechange", ask);
  return ask;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string | CanvasPattern} colour
 * @param {[x: number, y: number, width: number, height: number]} box
 */
export function fillBox(context, colour, box, alpha = 1) {
  context.fillStyle = colour;
  context.globalAlpha = alpha;
  context.fillRect(...box);
  context.globalAlpha = 1;
}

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
