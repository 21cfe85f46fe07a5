// The tracks of app starts and of frames.

import { count } from "../base/format.js";
import { rowsOf } from "../data/columns.js";
import { grouped, lazy } from "../data/ordered.js";
import { outcomeOf } from "../data/trace.js";
import { frameRows } from "./rows.js";
/** @import { Trace } from "../data/trace.js" */
/** @import { Item } from "./items.js" */

const majorTracks = 3;

/**
 * A track for each process that drew or, if it has several layers, for each of those.
 * @param {Trace} trace
 */
export function frameTracks(trace) {
  const { rows } = trace.frame;
  const drawn = [...rows.keys()].filter((id) => outcomeOf(rows[id]) !== "idle");
  const layersOf = new Map(
    [...grouped(drawn, (id) => rows[id].pid)].map(([pid, ids]) => [
      pid,
      [...new Set(ids.map((id) => rows[id].layer).filter(Boolean))],
    ]),
  );
  /** @param {Record<string, any>} row */
  const ownLayer = ({ pid, layer }) => ((layersOf.get(pid)?.length ?? 0) > 1 ? layer : undefined);
  /** @type {(item: Item) => string} */
  const keyOf = ({ kind, id }) =>
    kind === "startup" ? "startups" : ["frames", rows[id].pid ?? "", ownLayer(rows[id]) ?? []].flat().join(":");
  /** @param {Record<string, any>} row */
  const nameOf = (row) =>
    ownLayer(row) ?? row.process_name ?? (row.pid === undefined ? "unknown process" : `process ${row.pid}`);

  const foreground = rowsOf(trace.answers.tables.headline).find(({ topic }) => topic === "app")?.pid ?? NaN;
  const tracks = [...grouped(drawn, (id) => keyOf({ kind: "frame", id }))]
    .map(([key, ids]) => ({
      key,
      ids,
      first: Number(rows[ids[0]].pid === foreground),
      dropped: ids.reduce((sum, id) => sum + (rows[id].dropped ?? 0), 0),
      slow: ids.filter((id) => outcomeOf(rows[id]) === "slow").length,
    }))
    .sort((a, b) => b.first - a.first || b.dropped - a.dropped || b.slow - a.slow || b.ids.length - a.ids.length)
    .map(({ key, ids, dropped, slow }, place) => ({
      key,
      name: nameOf(rows[ids[0]]),
      note: dropped > 0 ? `${count(dropped)} dropped` : slow > 0 ? `${count(slow)} slow` : "",
      rows: lazy(() => frameRows(trace, "frame", ids)),
      minor: place >= majorTracks,
    }));
  const starts = [...trace.startup.rows.keys()];
  const startTrack = {
    key: "startups",
    name: "App starts",
    note: "",
    rows: lazy(() => frameRows(trace, "startup", starts)),
  };
  const all = starts.length > 0 ? [startTrack, ...tracks] : tracks;
  return { group: { key: "frames", name: "Frames", note: "", tracks: all, open: true }, keyOf };
}
