// The lines that a process wrote to the log during a slice.

import { h } from "../base/dom.js";
import { count, offset } from "../base/format.js";
import { hint, section } from "../base/widgets.js";
import { columns } from "../data/columns.js";
import { firstAbove, lazy } from "../data/ordered.js";
/** @import { Trace } from "../data/trace.js" */

const mostLines = 200;
const logColumns = lazy(() => columns("log"));

/**
 * @param {Trace} trace
 * @param {number | undefined} slice
 */
export async function logSection(trace, slice) {
  if (slice === undefined) return undefined;
  const [from, to] = [trace.slice.ts[slice], trace.slice.end[slice]];
  const utid = trace.threadOfSlice(slice);
  const upid = utid < 0 ? trace.sliceTrack.upid[trace.slice.track_id[slice]] : trace.thread.upid[utid];
  const log = await logColumns();
  const rows = [];
  for (let row = firstAbove(log.ts, from - 1); upid >= 0 && log.ts[row] <= to; row++)
    if (trace.thread.upid[log.utid[row]] === upid) rows.push(row);
  if (rows.length === 0) return undefined;
  const lines = rows
    .slice(0, mostLines)
    .map((row) =>
      h(
        "tr",
        {},
        h("td", { class: "faint", title: trace.threadName(log.utid[row]) }, `+${offset(log.ts[row] - from, 1000)}`),
        h("th", { scope: "row" }, `${trace.text(log.priority[row])} ${trace.text(log.tag[row])}`),
        h("td", { class: "text" }, trace.text(log.message[row])),
      ),
    );
  return section(
    "Logged meanwhile",
    h("table", { class: "log" }, h("tbody", {}, lines)),
    rows.length > mostLines && hint(`${count(rows.length - mostLines, "more line")}. 'zonetrace logs' lists them.`),
  );
}
