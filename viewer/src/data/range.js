// Sums over a range that the user chose, which therefore cannot be in the page beforehand.

import { firstAbove, grouped } from "./ordered.js";
import { Ending, SliceKind } from "./trace.js";
import { Tree } from "./tree.js";
/** @import { Trace } from "./trace.js" */

/** @typedef {{from: number, to: number}} Interval */

/**
 * Who used the CPUs, most first: processes, and threads whose process is unknown.
 * @param {Trace} trace
 * @param {Interval} range
 */
export function cpuUsers({ sched, thread, work }, { from, to }) {
  const times = new Float64Array(thread.tid.length);
  for (const row of work()) {
    if (sched.ts[row] >= to) break;
    times[sched.utid[row]] += Math.max(Math.min(sched.end[row], to) - Math.max(sched.ts[row], from), 0);
  }
  const busy = [...times.keys()].filter((utid) => times[utid] > 0 && !thread.glimpsed[utid]);
  const users = [...grouped(busy, (utid) => (thread.upid[utid] < 0 ? ~utid : thread.upid[utid])).values()];
  return users
    .map((utids) => ({
      upid: thread.upid[utids[0]],
      dur: utids.reduce((sum, utid) => sum + times[utid], 0),
      threads: utids.map((utid) => ({ utid, dur: times[utid] })).sort((a, b) => b.dur - a.dur),
    }))
    .sort((a, b) => b.dur - a.dur);
}

/** Adds up weights by path, under a root for each thread. */
class Paths {
  /** @type {string[]} */
  name = [];
  /** @type {number[]} */
  parent = [];
  /** @type {number[]} Without that of a path's children, until the tree is made. */
  total = [];
  /** @type {Map<number, Map<string, number>>} */
  children = new Map();

  /**
   * @param {number} parent
   * @param {string} name
   */
  child(parent, name) {
    let names = this.children.get(parent);
    if (!names) this.children.set(parent, (names = new Map()));
    let path = names.get(name);
    if (path === undefined) {
      names.set(name, (path = this.name.push(name) - 1));
      this.parent.push(parent);
      this.total.push(0);
    }
    return path;
  }

  /** @param {string} unit */
  tree(unit) {
    const { name, parent, total } = this;
    for (let path = name.length - 1; path >= 0; path--) if (parent[path] >= 0) total[parent[path]] += total[path];
    return new Tree({ columns: { name, total }, units: { total: unit }, notes: [] }, "total", parent);
  }
}

/**
 * The slices of threads by base name, cut to the range. One that never ended has only its children's time.
 * @param {Trace} trace
 * @param {Interval} range
 * @param {(utid: number) => boolean} wanted
 */
export function foldSlices(trace, { from, to }, wanted) {
  const { slice, sliceTrack } = trace;
  const paths = new Paths();
  const pathOf = new Int32Array(firstAbove(slice.ts, to - 0.5)).fill(-1);
  /** The nearest finished slice around each one, whose own time its time is taken from. */
  const enclosing = new Int32Array(pathOf.length);
  for (let id = 0; id < pathOf.length; id++) {
    const utid = sliceTrack.utid[slice.track_id[id]];
    if (slice.end[id] <= from || sliceTrack.kind[slice.track_id[id]] !== SliceKind.thread || !wanted(utid)) continue;
    const parent = slice.parent_id[id];
    const nested = parent >= 0 && pathOf[parent] >= 0;
    const path = paths.child(nested ? pathOf[parent] : paths.child(-1, trace.threadName(utid)), trace.baseNameOf(id));
    pathOf[id] = path;
    enclosing[id] = !nested ? -1 : slice.ending[parent] === Ending.known ? parent : enclosing[parent];
    if (slice.ending[id] !== Ending.known) continue;
    const time = Math.min(slice.end[id], to) - Math.max(slice.ts[id], from);
    paths.total[path] += time;
    if (enclosing[id] >= 0) paths.total[pathOf[enclosing[id]]] -= time;
  }
  return paths.tree("duration");
}

/**
 * The call stacks that were sampled in the range.
 * @param {Trace} trace
 * @param {Interval} range
 * @param {(utid: number) => boolean} wanted
 */
export function foldSamples(trace, { from, to }, wanted) {
  const { sample } = trace;
  const paths = new Paths();
  /** @type {Map<number, number>} */
  const known = new Map();
  for (let id = firstAbove(sample.ts, from - 0.5); sample.ts[id] < to; id++) {
    const utid = sample.utid[id];
    if (!wanted(utid)) continue;
    const key = sample.stack_id[id] * trace.thread.tid.length + utid;
    let path = known.get(key);
    if (path === undefined) {
      path = paths.child(-1, trace.threadName(utid));
      for (const name of stackOf(trace, id).reverse()) path = paths.child(path, name);
      known.set(key, path);
    }
    paths.total[path]++;
  }
  return paths.tree("samples");
}

/**
 * A sample's functions, innermost first.
 * @param {Trace} trace
 * @param {number} id
 */
export function stackOf({ sample, stack, text }, id) {
  const names = [];
  for (let at = sample.stack_id[id]; at >= 0; at = stack.parent_id[at]) names.push(text(stack.function[at]));
  return names;
}
