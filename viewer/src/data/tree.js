import { bytes, count, duration, percent } from "../base/format.js";
import { rowsByKey } from "./ordered.js";
/** @import { Table } from "./columns.js" */

/** The headings of the columns of `hotspots` and `diff` that are shown, in their order. */
const headings = {
  total: "Total",
  total_samples: "Total samples",
  total_calls: "Total calls",
  total_cpu: "Total CPU",
  total_bytes: "Total allocated",
  total_live_bytes: "Total live",
  total_share: "Total share",
  self: "Self",
  self_cpu: "Self CPU",
  self_bytes: "Self allocated",
  self_live_bytes: "Self live",
  samples: "Self samples",
  self_share: "Self share",
  calls: "Calls",
  allocations: "Allocations",
  p50: "Median",
  p99: "99th percentile",
  max: "Longest",
  cycles: "Cycles",
  ipc: "IPC",
  detail: "Why",
  old_total: "Old total",
  new_total: "New total",
  total_change: "Change",
  growth: "Growth",
  noise: "Noise",
  old_self: "Old self",
  new_self: "New self",
  self_change: "Self change",
  old_calls: "Old calls",
  new_calls: "New calls",
  status: "Status",
};

/** @type {Record<string, (value: number) => string>} By a column's unit. */
const formats = { duration, percent, bytes };

/** A table whose rows are paths. A parent comes before its children, and -1 stands for the whole. */
export class Tree {
  /**
   * @param {Table} table With `name`, and `depth` unless parents are given.
   * @param {string} weight The column that a path's width comes from.
   * @param {ArrayLike<number>} [parents]
   */
  constructor(table, weight, parents = parentsOf(table.columns.depth ?? [])) {
    this.table = table;
    this.shownColumns = Object.entries(headings).filter(([column]) => column in table.columns);
    this.weightColumn = weight;
    /** @type {string[]} */
    this.names = table.columns.name ?? [];
    this.parents = Int32Array.from(parents);
    this.weights = Float64Array.from(this.names, (_, path) => table.columns[weight]?.[path] ?? 0);
    const rowsOfParent = rowsByKey(
      this.parents.map((parent) => parent + 1),
      this.names.length + 1,
    );
    /** @param {number} path */
    this.children = (path) => rowsOfParent(path + 1);
    for (let path = -1; path < this.names.length; path++) {
      this.children(path).sort((a, b) => this.weights[b] - this.weights[a] || a - b);
    }
    this.whole = this.children(-1).reduce((sum, path) => sum + this.weights[path], 0);
  }

  /** @param {number} path */
  weight(path) {
    return path < 0 ? this.whole : this.weights[path];
  }

  /**
   * From the whole down to this path.
   * @param {number} path
   */
  ancestry(path) {
    const paths = [path];
    while (path >= 0) paths.push((path = this.parents[path]));
    return paths.reverse();
  }

  /**
   * The paths with this in their name, and the weight that they have together.
   * @param {string} text
   */
  search(text) {
    const wanted = text.toLowerCase();
    const matches = Uint8Array.from(this.names, (name) => Number(name.toLowerCase().includes(wanted)));
    const within = new Uint8Array(matches.length);
    let weight = 0;
    this.parents.forEach((parent, path) => {
      within[path] = parent >= 0 ? within[parent] | matches[parent] : 0;
      if (matches[path] && !within[path]) weight += this.weights[path];
    });
    return { matches, weight };
  }

  /**
   * A value of a column, as people read it.
   * @param {string} column
   * @param {unknown} value
   */
  format(column, value) {
    if (typeof value !== "number") return String(value ?? "");
    const sign = value > 0 && /change|growth/.test(column) ? "+" : "";
    return sign + (formats[this.table.units[column]] ?? count)(value);
  }
}

/** @param {number[]} depths Of rows that are each followed by their children. */
function parentsOf(depths) {
  /** @type {number[]} */
  const open = [];
  return depths.map((depth, path) => {
    open[depth] = path;
    return depth === 0 ? -1 : open[depth - 1];
  });
}
