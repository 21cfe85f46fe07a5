// What is drawn over the tracks: the selection, and the chain of wakers.

import { clamp } from "../base/format.js";
import { theme } from "../base/theme.js";
/** @import { Step } from "../data/explanations.js" */
/** @import { Interval } from "../data/range.js" */
/** @import { Layout } from "./layout.js" */

/** @typedef {{context: CanvasRenderingContext2D, xOf: (time: number) => number, layout: Layout}} Surface */

/** @type {(context: CanvasRenderingContext2D, strokeStyle: string, lineWidth: number) => void} */
const stroke = (context, strokeStyle, lineWidth) => Object.assign(context, { strokeStyle, lineWidth }).stroke();

/**
 * @param {Surface} surface
 * @param {Interval} span
 * @param {number} top
 * @param {number} height
 * @param {string} colour
 */
export function outline({ context, xOf }, span, top, height, colour) {
  const left = Math.round(xOf(span.from));
  context.beginPath();
  context.roundRect(left - 1, top - 1, Math.max(Math.round(xOf(span.to)) - left, 2) + 2, height + 2, 2);
  stroke(context, colour, 2);
}

/**
 * Frames the time for which each thread waited, with an arrow from the next one to the end of that wait.
 * A thread that is scrolled away has its arrow come from the edge, with its name.
 * @param {Surface} surface
 * @param {Step[]} chain
 */
export function drawChain(surface, chain) {
  const { context, xOf, layout } = surface;
  const stops = chain.map((step) => {
    const placed = layout.place(`thread:${step.utid}`);
    const wanted = placed ? placed.y + (placed.line.rows.length > 1 ? 7 : placed.line.height / 2) : Infinity;
    const y = placed?.pinned ? wanted : clamp(wanted, layout.pinnedHeight + 6, layout.height - 8);
    return { step, y, isShown: y === wanted && placed?.line.track !== undefined };
  });
  const { accent, surface: paper } = theme.css;
  stops.forEach(({ step, y, isShown }, i) => {
    if (isShown) outline(surface, step, y - 4, 8, accent);
    if (i === 0) return;
    const waiter = stops[i - 1];
    const [x0, x1] = [xOf(step.to), xOf(waiter.step.to)];
    const toward = Math.sign(waiter.y - y) || 1;
    const tip = waiter.y - toward * 5;
    context.setLineDash(step.unsure ? [4, 3] : []);
    context.beginPath();
    context.moveTo(x0, y);
    context.bezierCurveTo(x1 + 14, y, x1, (y + tip) / 2, x1, tip - toward * 5);
    stroke(context, paper, 4);
    stroke(context, accent, 1.75);
    context.setLineDash([]);
    context.fillStyle = accent;
    context.beginPath();
    context.moveTo(x1, tip);
    context.lineTo(x1 - 4.5, tip - toward * 8);
    context.lineTo(x1 + 4.5, tip - toward * 8);
    context.fill();
  });

  let taken = { y: NaN, left: 0 };
  stops.forEach(({ step, y, isShown }, i) => {
    const label = isShown ? String(i + 1) : `${i + 1}  ${layout.places.get(`thread:${step.utid}`)?.track.name ?? ""}`;
    const width = Math.max(context.measureText(label).width + (isShown ? 0 : 14), 15);
    const wanted = isShown ? Math.max(xOf(step.from) - 3, Math.min(17, xOf(step.to))) : xOf(step.to) + 8;
    const left = Math.min(wanted, taken.y === y ? taken.left - 3 : Infinity) - width;
    taken = { y, left };
    context.fillStyle = accent;
    context.beginPath();
    context.roundRect(left, y - 7.5, width, 15, 7.5);
    context.fill();
    context.fillStyle = paper;
    context.fillText(label, left + (width - context.measureText(label).width) / 2, y + 0.5);
  });
}
