// How each kind of thing on the timeline looks, and what it says of itself.

import { bytes, count, duration, frequency } from "../base/format.js";
import { hueOf, hueOfRank, stateRoles, theme } from "../base/theme.js";
import { causeNames, diagnosisName } from "../data/explanations.js";
import { stackOf } from "../data/range.js";
import { describeProcess, describeThread, Ending, outcomeOf, State, stateNames } from "../data/trace.js";
/** @import { Trace } from "../data/trace.js" */

/** @typedef {"slice" | "sched" | "state" | "counter" | "sample" | "frame" | "startup"} Kind */
/** @typedef {{kind: Kind, id: number}} Item */
/** @typedef {[name: string, value: string | false | undefined]} Fact Left out if it has no value. */

/**
 * @typedef {object} Presenter
 * @property {(id: number) => number} pixel
 * @property {(id: number) => string} title
 * @property {(id: number) => string} [label] What is written on it, if there is room.
 * @property {(id: number) => Fact[]} facts
 */

const frameLooks = {
  dropped: { colour: "missed", title: "Dropped frame" },
  slow: { colour: "slow", title: "Slow frame" },
  unseen: { colour: "unseen", title: "Slow frame" },
  good: { colour: "good", title: "Frame" },
  unknown: { colour: "dimmed", title: "Frame" },
  idle: { colour: "dimmed", title: "Callback" },
};

/** @param {Record<string, any>} frame Whether it gets a triangle: the user saw it drop, or may have. */
export const isFlagged = (frame) => ["dropped", "slow"].includes(outcomeOf(frame));

/** @param {Record<string, any>} frame */
function whatWasSeen(frame) {
  const outcome = outcomeOf(frame);
  if (outcome === "dropped")
    return `No new picture for ${count(frame.dropped)} ${frame.dropped === 1 ? "refresh" : "refreshes"}`;
  if (outcome === "unseen") return "Nothing was dropped";
  if (outcome === "idle") return "It drew nothing";
  return outcome === "slow" && "The trace cannot tell";
}

/**
 * @param {Trace} trace
 * @param {number} id A state.
 */
function roleOfState({ state }, id) {
  const ioWait = 2;
  const value = state.state[id];
  if (value === State.running) return "running";
  if (value === State.runnable || value === State.preempted) return "waiting_for_cpu";
  if (value === State.blocked) return state.io[id] === ioWait ? "io" : "blocked";
  return "asleep";
}

/** @type {(trace: Trace, id: number) => string} */
export const nameOfState = (trace, id) =>
  roleOfState(trace, id) === "io" ? causeNames.io : stateNames[trace.state.state[id]];

/**
 * @param {Trace} trace
 * @param {Kind} kind
 * @param {number} id
 */
export function lengthOf(trace, kind, id) {
  const table = trace[kind];
  if (kind === "counter" || kind === "sample") return "";
  const length = duration(table.end[id] - table.ts[id]);
  const unknown = "unknown length: the trace holds only a part of it";
  if (kind === "frame" || kind === "startup") {
    const { dur, least_dur } = trace[kind].rows[id];
    return dur !== undefined ? length : least_dur > 0 ? `at least ${length}` : unknown;
  }
  const ending = "ending" in table ? table.ending[id] : Ending.known;
  return ending === Ending.open ? `${length} and not ended` : ending === Ending.lost ? unknown : length;
}

/**
 * @param {Trace} trace
 * @param {{matchingNames?: Uint8Array}} search While it has them, other slices are dimmed.
 * @returns {Record<Kind, Presenter>}
 */
export function presentersOf(trace, search) {
  const { slice, sliceTrack, sched, state, thread, counter, counterTrack, frame, startup, text } = trace;
  // These are asked for each pixel, so each is worked out once and kept in a byte, as one more than it is.
  const sliceHues = new Uint8Array(slice.ts.length);
  const roles = new Uint8Array(state.ts.length);
  /** @type {Map<number, number>} */
  const nameHues = new Map();
  /** @param {number} id */
  const hueOfName = (id) => {
    let hue = nameHues.get(slice.name[id]);
    if (hue === undefined) nameHues.set(slice.name[id], (hue = hueOf(trace.baseNameOf(id))));
    return hue;
  };
  /** @param {number} id */
  const hueOfSlice = (id) => (sliceHues[id] ||= hueOfName(id) + 1) - 1;
  const threadHues = trace.rank.thread.map(hueOfRank);
  /** @type {(utid: number, cpu?: number, upid?: number) => Fact[]} */
  const place = (utid, cpu = -1, upid = -1) => [
    ["Thread", describeThread(trace, utid)],
    ["Process", describeProcess(trace, utid < 0 ? upid : thread.upid[utid])],
    ["CPU", cpu >= 0 && String(cpu)],
  ];
  /** @type {(row: Record<string, any>) => Fact} */
  const mainCause = ({ cause, detail, diagnosis }) =>
    diagnosis ? ["Diagnosis", diagnosisName(diagnosis)] : ["Mostly", cause && `${causeNames[cause]}: ${detail}`];
  /** @param {number} id */
  const lookOfFrame = (id) => frameLooks[outcomeOf(frame.rows[id])];
  /** @param {number} id */
  const wakerOf = (id) => {
    const waker = describeThread(trace, state.waker_utid[id]);
    return ["", waker, "an interrupt", `${waker}, or an interrupt on it`][state.waker_kind[id]];
  };

  return {
    slice: {
      pixel: (id) =>
        search.matchingNames?.[slice.name[id]] === 0 ? theme.pixel.dimmed : theme.namePixel[hueOfSlice(id)],
      title: (id) => text(slice.name[id]),
      label: (id) => text(slice.name[id]),
      facts(id) {
        const hasSelf = slice.child_dur[id] > 0 && slice.ending[id] === Ending.known;
        const track = slice.track_id[id];
        const owners = place(sliceTrack.utid[track], sliceTrack.cpu[track], sliceTrack.upid[track]);
        return [["Self", hasSelf && duration(slice.dur[id] - slice.child_dur[id])], ...owners];
      },
    },
    sched: {
      pixel: (id) => (search.matchingNames ? theme.pixel.dimmed : theme.namePixel[threadHues[sched.utid[id]]]),
      title: (id) => trace.threadName(sched.utid[id]),
      label: (id) => trace.threadName(sched.utid[id]),
      facts: (id) => [
        ...place(sched.utid[id], sched.cpu[id]),
        ["Priority", String(sched.priority[id])],
        ["Afterwards", sched.end_state[id] === State.unknown ? "" : stateNames[sched.end_state[id]]],
      ],
    },
    state: {
      pixel: (id) => theme.statePixel[(roles[id] ||= stateRoles.indexOf(roleOfState(trace, id)) + 1) - 1],
      title: (id) => nameOfState(trace, id),
      facts: (id) => [
        ...place(state.utid[id], state.cpu[id]),
        ["Woken by", state.state[id] === State.runnable ? wakerOf(id) : ""],
        ["At", text(state.blocked_function[id])],
      ],
    },
    counter: {
      pixel: () => theme.pixel.chart,
      title: (id) => text(counterTrack.name[counter.track_id[id]]),
      facts(id) {
        const track = counter.track_id[id];
        const [unit, value] = [text(counterTrack.unit[track]), counter.value[id]];
        const scaled = unit === "kHz" ? frequency(value) : unit === "bytes" && bytes(value);
        return [
          ["Value", scaled || (unit ? `${exact(value)} ${unit}` : exact(value))],
          ["Measures", text(counterTrack.description[track])],
          ...place(-1, -1, counterTrack.upid[track]),
        ];
      },
    },
    sample: {
      pixel: () => theme.pixel.chart,
      title: (id) => stackOf(trace, id)[0] ?? "Sample without a stack",
      facts: (id) => place(trace.sample.utid[id]),
    },
    frame: {
      pixel: (id) => theme.pixel[lookOfFrame(id).colour],
      title: (id) => `${lookOfFrame(id).title} ${frame.rows[id].id}`,
      label: (id) => (isFlagged(frame.rows[id]) ? "▲ " : "") + lengthOf(trace, "frame", id),
      facts: (id) => [
        ["On screen", whatWasSeen(frame.rows[id])],
        ["Budget", duration(frame.rows[id].budget)],
        ["Process", frame.rows[id].process_name],
        ["Layer", frame.rows[id].layer],
        ["Jank", frame.rows[id].jank],
        mainCause(frame.rows[id]),
      ],
    },
    startup: {
      pixel: () => theme.namePixel[0],
      title: (id) => `Start of ${startup.rows[id].package ?? "an app"}`,
      label: (id) => `${startup.rows[id].package ?? "start"}, ${lengthOf(trace, "startup", id)}`,
      facts: (id) => [["Type", startup.rows[id].type], mainCause(startup.rows[id])],
    },
  };
}

/** @param {number} value */
function exact(value) {
  if (!Number.isInteger(value)) return String(value);
  return (Number.isSafeInteger(value) ? "" : "about ") + count(value);
}
