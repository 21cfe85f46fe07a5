// What is said below the timeline of the thing that is selected.

import { h } from "../base/dom.js";
import { duration, offset, timestamp } from "../base/format.js";
import { facts, linkTo, section } from "../base/widgets.js";
import { numbers, rowsOf, texts } from "../data/columns.js";
import { lazy } from "../data/ordered.js";
import { stackOf } from "../data/range.js";
import { describeThread, Ending, State } from "../data/trace.js";
import { lengthOf, nameOfState } from "../timeline/items.js";
import { logSection } from "./log.js";
import { rangeSections } from "./range_panel.js";
import { findingName } from "./summary.js";
/** @import { Child } from "../base/dom.js" */
/** @import { Fact } from "../base/widgets.js" */
/** @import { Verdict } from "../data/explanations.js" */
/** @import { Interval } from "../data/range.js" */
/** @import { Trace } from "../data/trace.js" */
/** @import { Item, Presenter } from "../timeline/items.js" */

/**
 * @typedef {object} Details
 * @property {string} title
 * @property {string} length
 * @property {Child[]} sections
 * @property {string} [command]
 * @property {number} [subject] Whose explanation goes before the sections.
 * @property {Verdict} [verdict] In place of the subject's own.
 * @property {Child} [part] What the subject is, if not the selection itself.
 */

const sliceDetails = lazy(() =>
  Promise.all([
    numbers("slice_detail.slice_id"),
    numbers("slice_detail.category"),
    texts("slice_detail.args"),
    numbers("slice_detail.cpu_dur"),
  ]),
);

/** @type {Record<string, (trace: Trace, id: number) => Fact[] | Promise<Fact[]>>} What a tooltip leaves out. */
const moreFacts = {
  sched: ({ sched }, id) => [["Track", linkTo(`track:thread:${sched.utid[id]}`, "Show the thread")]],

  async slice(trace, id) {
    const { slice, flow, text } = trace;
    /** @param {number} other */
    const link = (other) =>
      linkTo(`slice:${other}`, `${text(slice.name[other])} ${describeThread(trace, trace.threadOfSlice(other))}`);
    const parent = slice.parent_id[id];
    /** @type {Fact[]} */
    const pairs = [["Inside", parent >= 0 && linkTo(`slice:${parent}`, text(slice.name[parent]))]];
    flow.from_slice_id.forEach((from, row) => {
      if (from === id) pairs.push(["Leads to", link(flow.to_slice_id[row])]);
      if (flow.to_slice_id[row] === id) pairs.push(["Comes from", link(from)]);
    });
    const [slices, categories, args, cpuTimes] = await sliceDetails();
    const row = slices.indexOf(id);
    if (cpuTimes[row] >= 0 && slice.ending[id] === Ending.known) pairs.unshift(["CPU time", duration(cpuTimes[row])]);
    if (row >= 0) pairs.push(["Category", text(categories[row])], ["Arguments", args(row) && h("code", {}, args(row))]);
    return pairs;
  },

  state(trace, id) {
    const { state, statesOfThread } = trace;
    const own = statesOfThread(state.utid[id]);
    const at = own.indexOf(id);
    // The wait that follows a sleep says who ended it.
    const waking = [id, own[at + 1]].find((row) => state.waker_utid[row] >= 0);
    const wakers = waking === undefined ? undefined : statesOfThread(state.waker_utid[waking]);
    const waker = wakers?.findLast(
      (row) => state.ts[row] <= state.ts[waking ?? id] && state.state[row] === State.running,
    );
    /** @param {number | undefined} row */
    const link = (row) =>
      row !== undefined && linkTo(`state:${row}`, `${nameOfState(trace, row)}, ${lengthOf(trace, "state", row)}`);
    return [
      ["Waker", waker !== undefined && linkTo(`state:${waker}`, describeThread(trace, state.utid[waker]))],
      ["Before", link(own[at - 1])],
      ["After", link(own[at + 1])],
    ];
  },
};

/**
 * @param {Trace} trace
 * @param {Item} item
 * @param {Presenter} presenter
 * @returns {Promise<Details>}
 */
export async function itemDetails(trace, { kind, id }, presenter) {
  const table = trace[kind];
  const row = kind === "frame" || kind === "startup" ? trace[kind].rows[id] : undefined;
  /** @type {number | undefined} */
  const itsSlice = row?.slice_id;
  const subject = kind === "slice" ? id : itsSlice;
  const link = itsSlice !== undefined && linkTo(`slice:${itsSlice}`, trace.text(trace.slice.name[itsSlice]));
  const stack = kind === "sample" && stackOf(trace, id).map((name) => h("div", {}, name));
  const list = facts([
    ["Start", `+${offset(table.ts[id], 1000)}`],
    ["Clock", timestamp(trace.origin, table.ts[id])],
    ...presenter.facts(id).filter(([name]) => name !== "Diagnosis"),
    ...((await moreFacts[kind]?.(trace, id)) ?? []),
  ]);
  const stretch = kind === "frame" && rowsOf(trace.answers.tables.frame_stretches).find(({ frame }) => frame === id);
  const thread = stretch && linkTo(`track:thread:${stretch.utid}`, describeThread(trace, stretch.utid));
  return {
    title: presenter.title(id),
    length: lengthOf(trace, kind, id),
    sections: [stack && section("Stack", stack), section("Details", list), await logSection(trace, subject)],
    command: subject === undefined ? undefined : `zonetrace why FILE --slice ${subject}`,
    subject,
    verdict: row,
    part: link && h("span", {}, "Of its slice ", link, `, ${lengthOf(trace, "slice", itsSlice)}`),
    ...(stretch && { command: stretch.command, subject: stretch.subject, part: h("span", {}, "Of ", thread) }),
  };
}

/**
 * @param {Trace} trace
 * @param {Interval} range
 * @returns {Details}
 */
export function rangeDetails(trace, range) {
  const [from, to] = [range.from, range.to].map((time) => timestamp(trace.origin, time));
  const step = (range.to - range.from) / 100;
  return {
    title: `${offset(range.from, step, range.to)} to ${offset(range.to, step)}`,
    length: duration(range.to - range.from),
    sections: rangeSections(trace, range),
    command: `zonetrace summary FILE --from ${from} --to ${to}`,
  };
}

/**
 * A finding that points to an interval of a thread has the worst such interval explained.
 * @param {Record<string, any>} finding
 * @param {Details} shown What its target shows by itself.
 * @returns {Details}
 */
export function findingDetails(finding, shown) {
  const { kind, command, subject } = finding;
  const common = { ...shown, title: findingName(kind), length: `worst: ${shown.length}`, command, verdict: finding };
  return subject === undefined ? common : { ...common, sections: [], subject, part: undefined };
}
