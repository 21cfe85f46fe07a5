/** The headings of the columns of `hotspots` and `diff` that are shown, in their order. */
const headings = {
  total: "Total",
  total_samples: "Total samples",
  total_calls: "Total calls",
  total_share: "Total share",
  self: "Self",
  samples: "Self samples",
  self_share: "Self share",
  calls: "Calls",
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

/** @param {import("../data/tree.js").Tree} tree */
export function shownColumns(tree) {
  return Object.entries(headings).filter(([column]) => column in tree.table.columns);
}
