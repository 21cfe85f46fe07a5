// Which tracks a trace has, and in what groups and order.

import { capitalised, duration, frequency, percent } from "../base/format.js";
import { grouped, lazy, rowsByKey } from "../data/ordered.js";
import { frameTracks } from "./frame_tracks.js";
import { counterRow, sampleRow, sliceRows, stateRow, schedRow } from "./rows.js";
import { Series } from "./series.js";
/** @import { Trace } from "../data/trace.js" */
/** @import { Item } from "./items.js" */
/** @import { Row } from "./rows.js" */

/**
 * @typedef {object} Track
 * @property {string} key Stands for it in links.
 * @property {string} name
 * @property {string} note
 * @property {() => Row[]} rows
 * @property {boolean} [minor] Shown only when all of its group is asked for.
 */
/**
 * @typedef {object} Group
 * @property {string} key
 * @property {string} name
 * @property {string} note
 * @property {Track[]} tracks
 * @property {boolean} open At first.
 * @property {() => Series} [load] How many CPUs it kept busy.
 * @property {number} [rank] Of a process, which takes its colour from it.
 */

const openProcesses = 4;

/** @param {ArrayLike<unknown>} column */
const indices = (column) => Array.from(column, (_, i) => i);

/**
 * @param {Track[]} tracks
 * @param {number} major
 */
const firstFew = (tracks, major) => tracks.map((track, i) => ({ ...track, minor: i >= major }));

/** @param {Trace} trace */
export function tracksOf(trace) {
  const { sliceTrack, thread, process, slice, sched, counterTrack, text } = trace;
  const sliceTracks = indices(sliceTrack.kind).sort((a, b) => sliceTrack.kind[a] - sliceTrack.kind[b]);
  /**
   * @param {number} upid
   * @param {number} cpu
   */
  const ownerKey = (upid, cpu) => (cpu >= 0 ? `cpu:${cpu}` : `process:${upid}`);
  /** @param {number} id A slice track. */
  const ownerOfTrack = (id) =>
    sliceTrack.utid[id] >= 0 ? `thread:${sliceTrack.utid[id]}` : ownerKey(sliceTrack.upid[id], sliceTrack.cpu[id]);
  const sliceTracksOf = grouped(sliceTracks, ownerOfTrack);
  /** @param {string} owner */
  const slicesOf = (owner) => (sliceTracksOf.get(owner) ?? []).map(trace.slicesOfTrack);
  const countersOf = grouped(indices(counterTrack.name), (id) => ownerKey(counterTrack.upid[id], counterTrack.cpu[id]));
  const threadsOf = grouped(
    indices(thread.tid).filter((utid) => !thread.idle[utid]),
    (utid) => thread.upid[utid],
  );
  const isClock = (/** @type {number} */ id) =>
    counterTrack.cpu[id] >= 0 && !counterTrack.polled[id] && text(counterTrack.name[id]) === "cpufreq";

  /** Where no CPU time is known, the number of slices and samples says who was busy. */
  const activity = thread.cpu_dur.map((time, utid) => {
    const slices = slicesOf(`thread:${utid}`).reduce((sum, ids) => sum + ids.length, 0);
    return (thread.glimpsed[utid] ? 0 : time) + slices + trace.samplesOfThread(utid).length;
  });

  /** @param {number} id An async slice goes on its named track, or else with others of its outermost slice's name. */
  const asyncName = (id) => {
    while (slice.parent_id[id] >= 0) id = slice.parent_id[id];
    return text(sliceTrack.name[slice.track_id[id]]) || trace.baseNameOf(id);
  };
  /** @param {number} id */
  const asyncKey = (id) =>
    `async:${sliceTrack.upid[slice.track_id[id]]}:${sliceTrack.kind[slice.track_id[id]]}:${asyncName(id)}`;

  /** @type {(utid: number) => Track} */
  const threadTrack = (utid) => ({
    key: `thread:${utid}`,
    name: trace.threadName(utid),
    note: String(thread.tid[utid]),
    rows: lazy(() => [
      ...(trace.statesOfThread(utid).length > 0 ? [stateRow(trace, trace.statesOfThread(utid))] : []),
      ...(trace.samplesOfThread(utid).length > 0 ? [sampleRow(trace, trace.samplesOfThread(utid))] : []),
      ...slicesOf(`thread:${utid}`).flatMap((ids) => sliceRows(trace, ids)),
    ]),
  });

  /** @type {(id: number) => Track} */
  const counterTrackOf = (id) => ({
    key: `counter:${id}`,
    name: text(counterTrack.name[id]),
    note: counterTrack.cpu[id] < 0 ? text(counterTrack.unit[id]) : `CPU ${counterTrack.cpu[id]}`,
    rows: lazy(() => [counterRow(trace, id)]),
  });

  const isResidentSize = (/** @type {number} */ id) => text(counterTrack.name[id]) === "mem.rss";
  /**
   * A poll repeats values, so the number of samples would not tell which counters are lively.
   * @param {number} id
   */
  const changesOf = (id) => {
    const { value } = trace.counter;
    return trace.valuesOfCounter(id).filter((row, i, rows) => i > 0 && value[row] !== value[rows[i - 1]]).length;
  };
  /** @param {number} upid */
  const residentSizeOf = (upid) => {
    const id = countersOf.get(`process:${upid}`)?.find(isResidentSize);
    return id === undefined ? 0 : trace.counter.value[trace.valuesOfCounter(id)[0]];
  };

  /** @param {number} upid */
  const ownTracks = (upid) => {
    const slices = slicesOf(`process:${upid}`)
      .flatMap((ids) => [...ids])
      .sort((a, b) => a - b);
    const asyncs = [...grouped(slices, asyncKey)]
      .sort((a, b) => b[1].length - a[1].length)
      .map(([key, ids]) => ({ key, name: asyncName(ids[0]), note: "async", rows: lazy(() => sliceRows(trace, ids)) }));
    const counters = countersOf.get(`process:${upid}`) ?? [];
    const changes = new Map(counters.map((id) => [id, changesOf(id)]));
    counters.sort((a, b) => (changes.get(b) ?? 0) - (changes.get(a) ?? 0) || +isResidentSize(b) - +isResidentSize(a));
    return [asyncs, counters.map(counterTrackOf)].flatMap((tracks) => firstFew(tracks, upid < 0 ? 8 : 2));
  };

  const fastest = Math.max(0, ...trace.cpus.map((cpu) => cpu.max_khz ?? 0));
  /** @type {(cpu: Record<string, any>) => Track} */
  const cpuTrack = ({ cpu, busy }) => ({
    key: `cpu:${cpu}`,
    name: `CPU ${cpu}`,
    note: busy === undefined ? "" : `${percent(busy)} busy`,
    rows: lazy(() => [
      ...(sched.ts.length > 0 ? [schedRow(trace, cpu)] : []),
      ...(countersOf.get(`cpu:${cpu}`) ?? []).filter(isClock).map((id) => counterRow(trace, id, fastest)),
      ...slicesOf(`cpu:${cpu}`).flatMap((ids) => sliceRows(trace, ids, 7)),
    ]),
  });

  // Where each CPU has a clock of its own, clusters say nothing.
  const clustered = new Set(trace.cpus.map((cpu) => cpu.cluster)).size < trace.cpus.length;
  /** @param {Record<string, any>} cpu */
  const groupOfCpu = (cpu) => {
    if (cpu.class) return `${capitalised(cpu.class)} cores`;
    return clustered && cpu.cluster !== undefined ? `Cluster ${cpu.cluster}` : "CPUs";
  };
  const cpuGroups = [...grouped(trace.cpus, groupOfCpu)].map(([name, cpus]) => {
    const top = Math.max(...cpus.map((cpu) => cpu.max_khz ?? 0));
    const members = new Set(cpus.map((cpu) => cpu.cpu));
    const ranHere = (/** @type {number} */ id) => members.has(sched.cpu[id]);
    return {
      key: `cpus:${cpus[0].cpu}`,
      name,
      note: top > 0 ? `up to ${frequency(top)}` : "",
      tracks: cpus.map(cpuTrack).filter((track) => track.rows().length > 0),
      open: trace.cpus.length <= 16,
      load: lazy(() => Series.ofOverlap(trace.work().filter(ranHere), sched, cpus.length)),
    };
  });

  const cpuCounters = trace.cpus.flatMap(({ cpu }) => countersOf.get(`cpu:${cpu}`) ?? []).filter((id) => !isClock(id));
  const workByProcess = lazy(() => {
    const owners = trace.work().map((id) => thread.upid[sched.utid[id]] + 1);
    return rowsByKey(owners, process.pid.length + 1);
  });
  /** @param {number} upid */
  const workOf = (upid) => workByProcess()(upid + 1).map((i) => trace.work()[i]);
  /** @param {number} upid */
  const noteOf = (upid) =>
    process.pid[upid] + (process.cpu_dur[upid] > 0 ? ` · ${duration(process.cpu_dur[upid])}` : "");
  const processGroups = [...indices(process.pid), -1]
    .map((upid) => {
      const threads = (threadsOf.get(upid) ?? []).sort((a, b) => activity[b] - activity[a]);
      return { upid, threads, weight: threads.reduce((sum, utid) => sum + activity[utid], 0) };
    })
    .sort((a, b) => b.weight - a.weight || residentSizeOf(b.upid) - residentSizeOf(a.upid))
    .map(({ upid, threads }, place) => ({
      key: `process:${upid}`,
      name: upid < 0 ? "Process unknown" : trace.processName(upid),
      note: upid < 0 ? "" : noteOf(upid),
      tracks: [...firstFew(threads.map(threadTrack), upid < 0 ? 16 : 6), ...(upid < 0 ? [] : ownTracks(upid))],
      open: place < openProcesses,
      load: lazy(() => Series.ofOverlap(workOf(upid), sched, 1)),
      rank: upid < 0 ? undefined : trace.rank.process[upid],
    }));

  const frames = frameTracks(trace);
  /** @type {(item: Item) => string} */
  const trackKeyOf = ({ kind, id }) => {
    if (kind === "sched") return `cpu:${sched.cpu[id]}`;
    if (kind === "state" || kind === "sample") return `thread:${trace[kind].utid[id]}`;
    if (kind === "counter") {
      const its = trace.counter.track_id[id];
      return isClock(its) ? `cpu:${counterTrack.cpu[its]}` : `counter:${its}`;
    }
    if (kind !== "slice") return frames.keyOf({ kind, id });
    const owner = ownerOfTrack(slice.track_id[id]);
    return owner.startsWith("process:") ? asyncKey(id) : owner;
  };

  /** @type {Group[]} */
  const groups = [
    frames.group,
    ...cpuGroups,
    {
      key: "system",
      name: "System",
      note: "",
      tracks: [...ownTracks(-1), ...firstFew(cpuCounters.map(counterTrackOf), 8)],
      open: false,
    },
    ...processGroups,
  ].filter((group) => group.tracks.length > 0);
  return { groups, trackKeyOf };
}
