import { columns, numbers, rowsOf, texts, words } from "./columns.js";
import { lazy, rowsByKey } from "./ordered.js";
/** @import { Columns, Table } from "./columns.js" */

// The numbers that the page's format gives to these things. An id of -1 is none.
export const Ending = { known: 0, open: 1, lost: 2 };
export const SliceKind = { thread: 0, async: 1, instant: 2, kernel: 3 };
export const State = { unknown: 0, running: 1, runnable: 2, preempted: 3, blocked: 5, idle: 6, dead: 9, zombie: 10 };
export const stateNames = [
  "Unknown",
  "Running",
  "Runnable",
  "Runnable, preempted",
  "Sleeping",
  "Blocked",
  "Idle",
  "Stopped",
  "Traced",
  "Exited",
  "Exited",
  "Parked",
];

/**
 * What zonetrace worked out about the whole trace. Times count from `origin`.
 * @typedef {object} Answers
 * @property {string} origin
 * @property {number} dur
 * @property {string[]} notes What cutting the trace changed.
 * @property {Record<string, Table>} tables
 */

/**
 * Adds where each row ends. One that never ended reaches to the end of the trace.
 * @param {Columns} table
 * @param {number} traceEnd
 */
function withEnds(table, traceEnd) {
  const { ts, dur, ending } = table;
  const end = new Float64Array(ts.length);
  for (let row = 0; row < end.length; row++) end[row] = ending[row] === Ending.open ? traceEnd : ts[row] + dur[row];
  return Object.assign(table, { end });
}

/**
 * A row with no `dur` reaches as far as it certainly lasted or, if that is not given, as far as its slice.
 * @param {Table} table
 * @param {Float64Array} sliceEnds
 */
function timed(table, sliceEnds) {
  const rows = rowsOf(table);
  const end = Float64Array.from(rows, (row) => row.ts + (row.dur ?? row.least_dur ?? sliceEnds[row.slice_id] - row.ts));
  return { rows, ts: Float64Array.from(rows, (row) => row.ts), end };
}

/**
 * How a frame went: the user saw it drop, it was slow and the user may have seen that, it was slow and the user did
 * not, or it was on time. A callback that drew nothing is `idle`.
 * @param {Record<string, any>} frame
 */
export function outcomeOf({ dropped, missed, drew }) {
  if (dropped > 0) return "dropped";
  if (drew === 0) return "idle";
  if (missed === undefined) return "unknown";
  if (!missed) return "good";
  return dropped === undefined ? "slow" : "unseen";
}

/**
 * The place of each process among those who used the CPUs, the busiest at 0. A thread has that of its process, or
 * one of its own if that is unknown.
 * @param {Float64Array} processTimes
 * @param {Columns} thread
 */
function ranksOf(processTimes, { cpu_dur, upid, idle }) {
  const times = [...processTimes, ...cpu_dur.map((time, utid) => (upid[utid] < 0 && !idle[utid] ? time : -1))];
  const ranks = new Int32Array(times.length);
  [...times.keys()].sort((a, b) => times[b] - times[a]).forEach((user, rank) => (ranks[user] = rank));
  return {
    process: ranks.subarray(0, processTimes.length),
    thread: upid.map((its, utid) => ranks[its < 0 ? processTimes.length + utid : its]),
  };
}

/** @param {Answers} answers */
export async function loadTrace(answers) {
  const [text, baseOf, process, thread, sched, state, track, slice, counterTrack, counter, value, sample, stack, flow] =
    await Promise.all([
      texts("string.text"),
      numbers("string.base"),
      columns("process"),
      columns("thread"),
      columns("sched"),
      columns("thread_state"),
      columns("slice_track"),
      columns("slice"),
      columns("counter_track"),
      columns("counter"),
      words("counter.value"),
      columns("sample"),
      columns("stack"),
      columns("flow"),
    ]);
  const values = counter.ts.map((_, row) =>
    counterTrack.real[counter.track_id[row]] ? value.real(row) : value.integer(row),
  );
  const dur = Math.max(answers.dur, 1);
  const cpus = rowsOf(answers.tables.cpus);
  const threadCount = thread.tid.length;
  const slices = withEnds(slice, dur);

  return {
    origin: BigInt(answers.origin),
    dur,
    answers,
    text,
    cpus,
    process,
    thread,
    sliceTrack: track,
    counterTrack,
    stack,
    flow,
    rank: ranksOf(process.cpu_dur, thread),
    sched: withEnds(sched, dur),
    state: withEnds(state, dur),
    slice: slices,
    counter: Object.assign(counter, { end: counter.ts, value: values }),
    sample: Object.assign(sample, { end: sample.ts }),
    frame: timed(answers.tables.frames, slices.end),
    startup: timed(answers.tables.startups, slices.end),

    schedOfCpu: rowsByKey(sched.cpu, (cpus.at(-1)?.cpu ?? 0) + 1),
    slicesOfTrack: rowsByKey(slices.track_id, track.kind.length),
    valuesOfCounter: rowsByKey(counter.track_id, counterTrack.name.length),
    statesOfThread: rowsByKey(state.utid, threadCount),
    samplesOfThread: rowsByKey(sample.utid, threadCount),
    /** The sched slices in which a CPU is known to have worked. */
    work: lazy(() =>
      rowsByKey(
        sched.utid.map((utid, row) => (thread.idle[utid] || sched.ending[row] === Ending.lost ? -1 : 0)),
        1,
      )(0),
    ),

    /** @param {number} id A slice. */
    baseNameOf: (id) => text(baseOf[slice.name[id]]),
    /** @param {number} id A slice. */
    threadOfSlice: (id) => track.utid[slice.track_id[id]],
    /** @param {number} utid */
    threadName: (utid) => text(thread.name[utid]) || `thread ${thread.tid[utid]}`,
    /** @param {number} upid */
    processName: (upid) => text(process.name[upid]) || `process ${process.pid[upid]}`,
  };
}
/** @typedef {Awaited<ReturnType<typeof loadTrace>>} Trace */

/**
 * @param {Trace} trace
 * @param {number} utid
 */
export function describeThread(trace, utid) {
  return utid < 0 ? "" : `${trace.text(trace.thread.name[utid]) || "thread"} (${trace.thread.tid[utid]})`;
}

/**
 * @param {Trace} trace
 * @param {number} upid
 */
export function describeProcess(trace, upid) {
  return upid < 0 ? "" : `${trace.text(trace.process.name[upid]) || "process"} (${trace.process.pid[upid]})`;
}
