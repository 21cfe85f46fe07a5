import { fillBox, sharpContext } from "../base/canvas.js";
import { h } from "../base/dom.js";
import { duration, offset } from "../base/format.js";
import { theme } from "../base/theme.js";
import { lazy } from "../data/ordered.js";
import { SliceKind } from "../data/trace.js";
import { isFlagged } from "./items.js";
import { Painter } from "./painter.js";
import { Series } from "./series.js";
import { Spans } from "./spans.js";
/** @import { Interval } from "../data/range.js" */
/** @import { Trace } from "../data/trace.js" */

export const overviewHeight = 34;
const rulerHeight = 24;

/**
 * Round times at least 100 pixels apart.
 * @param {Interval} view
 * @param {number} width
 */
export function ticksOf({ from, to }, width) {
  const wanted = Math.max(((to - from) * 100) / width, 1);
  const power = 10 ** Math.floor(Math.log10(wanted));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= wanted) ?? 10);
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
    ticks.push({ x: Math.round(((time - from) * width) / (to - from)), label: offset(time, step, to) });
  }
  return ticks;
}

/**
 * The whole trace in small, with the part that is shown, and below it the axis of that part.
 * @param {Trace} trace
 */
export function rulerOf(trace) {
  const { frame, slice, sliceTrack, sample, sched, dur } = trace;
  const canvas = h("canvas", { class: "ruler" });
  const painter = new Painter(canvas);
  const flagged = new Spans([...frame.rows.keys()], frame, (id) => isFlagged(frame.rows[id]));
  const load = lazy(() => {
    if (sched.ts.length > 0) return Series.ofOverlap(trace.work(), sched, trace.cpus.length);
    const ids = (slice.ts.length > 0 ? slice.track_id : sample.utid).map((_, id) => id);
    if (slice.ts.length === 0)
      return Series.ofOverlap(ids, { ...sample, end: sample.ts.map((ts) => ts + dur / 200) }, 1);
    const lasting = ids.filter((id) => sliceTrack.kind[slice.track_id[id]] !== SliceKind.instant);
    return Series.ofOverlap(lasting, slice, 1);
  });

  /**
   * @param {number} width
   * @param {Interval} view
   * @param {Interval | undefined} range The selected one.
   * @param {Spans | undefined} matches
   */
  function draw(width, view, range, matches) {
    const context = sharpContext(canvas, width, overviewHeight + rulerHeight);
    const { css, pixel } = theme;
    fillBox(context, css.surface, [0, 0, width, overviewHeight + rulerHeight]);
    painter.begin({ from: 0, to: dur });
    painter.chart(load(), 3, overviewHeight - 4, pixel.chart, false);
    painter.marks(flagged, 2, 7, (id) => (frame.rows[id].dropped ? pixel.missed : pixel.slow), Infinity);
    if (matches) painter.spans([matches], 0, 4, { pixel: () => pixel.match });
    painter.finish();
    if (matches) {
      painter.begin(view);
      painter.spans([matches], overviewHeight + rulerHeight - 4, 4, { pixel: () => pixel.match });
      painter.finish();
    }

    const left = Math.min(Math.round((view.from / dur) * width), width - 3);
    const right = Math.max(Math.round((view.to / dur) * width), left + 3);
    fillBox(context, css.raised, [0, 0, left, overviewHeight], 0.62);
    fillBox(context, css.raised, [right, 0, width - right, overviewHeight], 0.62);
    fillBox(context, css.line, [0, overviewHeight - 1, width, 1]);
    context.strokeStyle = css.accent;
    if (right - left < width) context.strokeRect(left + 0.5, 0.5, right - left - 1, overviewHeight - 1);

    const middle = overviewHeight + rulerHeight / 2;
    const badge = range && drawRange(context, width, view, range);
    for (const { x, label } of ticksOf(view, width)) {
      if (badge && x < badge.right + 2 && x + 7 + context.measureText(label).width > badge.left) continue;
      fillBox(context, css.line, [x, middle - 6, 1, rulerHeight]);
      context.fillStyle = css.faint;
      context.fillText(label, x + 5, middle);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} width
   * @param {Interval} view
   * @param {Interval} range
   */
  function drawRange(context, width, view, range) {
    const [left, right] = [range.from, range.to].map((time) => ((time - view.from) * width) / (view.to - view.from));
    if (right < 0 || left > width) return undefined;
    const label = duration(range.to - range.from);
    const room = context.measureText(label).width + 12;
    const [from, to] = [Math.max(left, 0), Math.min(right, width)];
    const x = Math.min(Math.max((from + to - room) / 2, 0), width - room);
    context.fillStyle = theme.css.accent;
    context.fillRect(from, overviewHeight + rulerHeight - 2, Math.max(to - from, 1), 2);
    context.beginPath();
    context.roundRect(x, overviewHeight + 3, room, 17, 4);
    context.fill();
    context.fillStyle = theme.css.surface;
    context.fillText(label, x + 6, overviewHeight + 12);
    return { left: x, right: x + room };
  }
  return { canvas, draw };
}
