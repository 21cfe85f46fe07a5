// The rows that tracks are made of.

import { grouped, lazy } from "../data/ordered.js";
import { Ending, SliceKind, State } from "../data/trace.js";
import { isFlagged } from "./items.js";
import { Series } from "./series.js";
import { Spans, stacked } from "./spans.js";
/** @import { Trace } from "../data/trace.js" */
/** @import { Kind } from "./items.js" */

/**
 * @typedef {object} SpanRow
 * @property {Kind} kind
 * @property {number} height
 * @property {() => Spans[]} layers Later ones lie on top.
 * @property {() => Spans} [lost] To be hatched.
 * @property {boolean} [points] Its items have no length.
 * @property {boolean} [flagged] Its top layer is marked, so that it shows at any zoom.
 */
/**
 * @typedef {object} ChartRow
 * @property {"counter"} kind
 * @property {number} height
 * @property {Int32Array} ids
 * @property {() => Series} series
 * @property {boolean} [clock]
 */
/** @typedef {SpanRow | ChartRow} Row */

const sliceHeight = 17;

/**
 * Outermost slices that overlap go below each other, each with its children under it.
 * @param {Trace} trace
 * @param {Int32Array | number[]} ids In time order, with all their children.
 */
export function sliceRows({ slice, sliceTrack }, ids, height = sliceHeight) {
  /** @type {(level: ArrayLike<number>) => SpanRow} Of slices that do not overlap. */
  const rowOf = (level) => ({
    kind: "slice",
    height,
    layers: lazy(() => [new Spans(level, slice)]),
    lost: lazy(() => new Spans(level, slice, (id) => slice.ending[id] === Ending.lost)),
  });
  if (sliceTrack.kind[slice.track_id[ids[0]]] === SliceKind.instant)
    return [{ ...rowOf(ids), height: 11, points: true }];
  const bands = stacked(
    ids.filter((id) => slice.parent_id[id] < 0),
    slice,
  );
  /** @type {Map<number, number>} */
  const bandOf = new Map();
  bands.slice(1).forEach((roots, band) => roots.forEach((id) => bandOf.set(id, band + 1)));
  /** @type {number[][][]} */
  const levels = bands.map(() => []);
  for (const id of ids) {
    const band = bandOf.get(id) ?? bandOf.get(slice.parent_id[id]) ?? 0;
    if (band > 0) bandOf.set(id, band);
    (levels[band][slice.depth[id]] ??= []).push(id);
  }
  return levels.flat().map(rowOf);
}

/**
 * @param {Trace} trace
 * @param {number} cpu
 * @returns {SpanRow}
 */
export function schedRow({ sched, thread, schedOfCpu, dur }, cpu) {
  const ids = schedOfCpu(cpu);
  const lost = () => {
    // What the CPU did before its first switch is unknown too.
    const ts = [0];
    const end = [ids.length > 0 ? sched.ts[ids[0]] : dur];
    ids.forEach((id, i) => {
      if (sched.ending[id] !== Ending.lost) return;
      ts.push(sched.ts[id]);
      end.push(i + 1 < ids.length ? sched.ts[ids[i + 1]] : dur);
    });
    return new Spans([...ts.keys()], { ts: Float64Array.from(ts), end: Float64Array.from(end) });
  };
  const isWork = (/** @type {number} */ id) => !thread.idle[sched.utid[id]] && sched.ending[id] !== Ending.lost;
  return {
    kind: "sched",
    height: sliceHeight,
    layers: lazy(() => [new Spans(ids, sched, isWork)]),
    lost: lazy(lost),
  };
}

/**
 * Sleep is a layer of its own, or it would outweigh the short runs that share a pixel with it.
 * @param {Trace} trace
 * @param {Int32Array} ids
 * @returns {SpanRow}
 */
export function stateRow({ state }, ids) {
  const parts = lazy(() =>
    grouped(ids, (id) => {
      const value = state.state[id];
      if (state.ending[id] === Ending.lost || value === State.unknown) return "lost";
      if (value === State.dead || value === State.zombie) return "gone";
      return value <= State.preempted || value === State.blocked ? "awake" : "asleep";
    }),
  );
  /** @param {"lost" | "awake" | "asleep"} part */
  const spans = (part) => new Spans(parts().get(part) ?? [], state);
  return {
    kind: "state",
    height: 9,
    layers: lazy(() => [spans("asleep"), spans("awake")]),
    lost: lazy(() => spans("lost")),
  };
}

/**
 * @param {Trace} trace
 * @param {Int32Array} ids
 * @returns {SpanRow}
 */
export function sampleRow({ sample }, ids) {
  return { kind: "sample", height: 7, layers: lazy(() => [new Spans(ids, sample)]) };
}

/**
 * @param {Trace} trace
 * @param {"frame" | "startup"} kind
 * @param {number[]} ids
 * @returns {SpanRow[]}
 */
export function frameRows(trace, kind, ids) {
  const table = trace[kind];
  /** @param {Record<string, any>} row Where many frames share a pixel, the worst is on top. */
  const layerOf = (row) => (isFlagged(row) ? 2 : (row.missed ?? 0));
  return stacked(ids, table).map((row) => ({
    kind,
    height: sliceHeight + 1,
    layers: lazy(() => [0, 1, 2].map((layer) => new Spans(row, table, (id) => layerOf(table.rows[id]) === layer))),
    lost: lazy(() => new Spans(row, table, (id) => table.rows[id].dur === undefined)),
    flagged: true,
  }));
}

/**
 * @param {Trace} trace
 * @param {number} track
 * @param {number} [fastest] For a CPU's clock: the top of the chart, which all CPUs share.
 * @returns {ChartRow}
 */
export function counterRow({ counter, valuesOfCounter }, track, fastest) {
  const ids = valuesOfCounter(track);
  /** @param {Float64Array} column */
  const picked = (column) => new Float64Array(ids.length).map((_, i) => column[ids[i]]);
  const series = lazy(() => new Series(picked(counter.ts), picked(counter.value), fastest));
  return { kind: "counter", height: fastest === undefined ? 30 : 12, ids, series, clock: fastest !== undefined };
}
