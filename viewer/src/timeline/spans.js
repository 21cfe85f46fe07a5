import { firstAbove } from "../data/ordered.js";

/** @typedef {{ts: Float64Array, end: Float64Array}} Times */

/**
 * @typedef {object} Grid Where a line's pixels are in time.
 * @property {number} start The time at its left end: a whole number of pixels from 0.
 * @property {number} scale Pixels for each nanosecond.
 * @property {number} epoch Changes when the scale, the width or any colour does.
 */

/** The pixels that several spans share, in a ring. A pan moves them without changing them, so it can reuse them. */
class SharedPixels {
  /**
   * @param {number} width
   * @param {number} epoch
   */
  constructor(width, epoch) {
    this.epoch = epoch;
    /** How many pixels each is from time 0. */
    this.column = new Float64Array(width);
    /** The first span in each, and the one after its last. */
    this.first = new Int32Array(width).fill(-1);
    this.next = new Int32Array(width);
    this.pixel = new Int32Array(width);
  }
}

/** Stretches of time that follow each other on one row. Drawing costs the row's pixels, however many they are. */
export class Spans {
  #shared = new SharedPixels(0, -1);

  /**
   * @param {ArrayLike<number>} rows Of `times`, in time order.
   * @param {Times} times
   * @param {(id: number) => unknown} [keep] Picks among them.
   */
  constructor(rows, times, keep) {
    const ids = (this.ids = keep ? new Int32Array(rows).filter(keep) : new Int32Array(rows));
    const size = ids.length;
    this.from = new Float64Array(size);
    this.to = new Float64Array(size);
    /** How much time the spans before each one cover. */
    this.before = new Float64Array(size + 1);
    for (let i = 0; i < size; i++) {
      this.from[i] = times.ts[ids[i]];
      this.to[i] = Math.min(times.end[ids[i]], i + 1 < size ? times.ts[ids[i + 1]] : Infinity);
      this.before[i + 1] = this.before[i] + this.to[i] - this.from[i];
    }
  }

  /**
   * The id of the span at this time, else of the nearest within `slack`, else -1.
   * @param {number} time
   * @param {number} slack
   */
  idAt(time, slack) {
    const next = firstAbove(this.from, time);
    const behind = next > 0 ? time - this.to[next - 1] : Infinity;
    const ahead = next < this.from.length ? this.from[next] - time : Infinity;
    return Math.min(behind, ahead) > slack ? -1 : this.ids[behind <= ahead ? next - 1 : next];
  }

  /**
   * @param {number} id
   * @param {number} time When it starts.
   */
  has(id, time) {
    return this.ids.subarray(firstAbove(this.from, time - 0.5), firstAbove(this.from, time)).includes(id);
  }

  /**
   * Writes a line of pixels. Spans that share a pixel give it the colour of one that is likely to be long, and
   * as much strength as they cover of it.
   * @param {Int32Array} line
   * @param {Grid} grid
   * @param {(id: number) => number} pixelOf The same within an epoch.
   * @param {(id: number, left: number, right: number) => void} onWide Gets those that have pixels of their own.
   */
  paint(line, { start, scale, epoch }, pixelOf, onWide) {
    const { from, to, before, ids } = this;
    const width = line.length;
    if (ids.length === 0) return;
    if (this.#shared.epoch !== epoch) this.#shared = new SharedPixels(width, epoch);
    const shared = this.#shared;
    const origin = Math.round(start * scale);
    const turn = (origin % width) | 0;
    const end = start + width / scale;
    let i = firstAbove(to, start - 1e-3);
    while (i < ids.length && from[i] <= end) {
      const left = Math.max((from[i] - start) * scale, 0);
      const right = Math.min((to[i] - start) * scale, width);
      if (right - left >= 1) {
        const gap = right - left > 6 && right < width ? 1 : 0;
        line.fill(pixelOf(ids[i]), Math.round(left), Math.round(right) - gap);
        onWide(ids[i++], left, right);
        continue;
      }
      let x = Math.min(Math.floor(left), width - 1) | 0;
      let slot = (x + turn) % width;
      // An edge may cut a span, so a pixel there is not the same in every view.
      const atEdge = x === 0 || x === width - 1;
      if (atEdge || shared.first[slot] !== i) {
        let next = firstAbove(from, start + (x + 1) / scale, i + 1);
        if (next - 1 > i && (to[next - 1] - from[next - 1]) * scale >= 1) next--;
        const covered = before[next] - before[i];
        const middle = Math.min(firstAbove(before, before[i] + covered / 2, i + 1), next) - 1;
        const strength = covered === 0 ? 255 : Math.min(165 + covered * scale * 110, 255);
        shared.column[slot] = origin + x;
        shared.first[slot] = atEdge ? -1 : i;
        shared.next[slot] = next;
        shared.pixel[slot] = (pixelOf(ids[middle]) & 0xffffff) | (strength << 24);
      }
      do {
        if (line[x] >>> 24 < 255) line[x] = shared.pixel[slot];
        i = shared.next[slot];
        if (++slot === width) slot = 0;
      } while (++x < width - 1 && shared.first[slot] === i && shared.column[slot] === origin + x);
    }
  }
}

/**
 * Deals spans onto as few rows as keep them from overlapping.
 * @param {Iterable<number>} ids In time order.
 * @param {Times} times
 */
export function stacked(ids, times) {
  /** @type {number[][]} */
  const rows = [];
  /** @type {number[]} */
  const ends = [];
  let soonest = Infinity;
  for (const id of ids) {
    // Thousands that never end would otherwise each try every row.
    const row = soonest <= times.ts[id] ? ends.findIndex((end) => end <= times.ts[id]) : rows.length;
    const wasSoonest = ends[row] === soonest;
    (rows[row] ??= []).push(id);
    ends[row] = times.end[id];
    soonest = wasSoonest ? ends.reduce((a, b) => Math.min(a, b)) : Math.min(soonest, ends[row]);
  }
  return rows;
}
