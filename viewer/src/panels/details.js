import { fill, h, iconButton } from "../base/dom.js";
import { duration, offset, timestamp } from "../base/format.js";
import { commandLine, facts, linkTo, section } from "../base/widgets.js";
import { numbers, rowsOf, texts } from "../data/columns.js";
import { loadExplanations } from "../data/explanations.js";
import { lazy } from "../data/ordered.js";
import { stackOf } from "../data/range.js";
import { describeThread, State } from "../data/trace.js";
import { lengthOf } from "../timeline/items.js";
import { rangeSections } from "./range_panel.js";
import { findingName } from "./summary.js";
import { chainSection, whySection } from "./why.js";
/** @import { Child } from "../base/dom.js" */
/** @import { Step } from "../data/explanations.js" */
/** @import { Interval } from "../data/range.js" */
/** @import { Trace } from "../data/trace.js" */
/** @import { Item, Kind, Presenter } from "../timeline/items.js" */

/**
 * @typedef {object} Content
 * @property {string} title
 * @property {string} length
 * @property {Child[]} sections
 * @property {string} [command]
 * @property {Step[]} [chain]
 */

/** What is said below the timeline of the thing that is selected. */
export class Details {
  element = h("div", { class: "details column", role: "region", "aria-label": "Selection" });
  #explanations = lazy(loadExplanations);
  #sliceDetails = lazy(() =>
    Promise.all([numbers("slice_detail.slice_id"), numbers("slice_detail.category"), texts("slice_detail.args")]),
  );

  /**
   * @param {Trace} trace
   * @param {Record<Kind, Presenter>} presenters
   */
  constructor(trace, presenters) {
    this.trace = trace;
    this.presenters = presenters;
  }

  /**
   * @param {Content} content
   * @param {() => void} zoom
   * @param {() => void} close
   */
  show({ title, length, sections, command }, zoom, close) {
    const header = h(
      "header",
      { class: "row" },
      h("h2", { title }, title),
      h("span", { class: "length faint" }, length),
      command && commandLine(command),
      iconButton("zoom", "Zoom to the selection (F)", zoom),
      iconButton("close", "Close the selection (Esc)", close),
    );
    fill(this.element, header, h("div", { class: "sections fill" }, sections));
  }

  /**
   * @param {number | undefined} subject
   * @param {Child} [part]
   */
  async #explained(subject, part) {
    if (subject === undefined) return { sections: [], chain: [] };
    const { shares, chain } = (await this.#explanations())(subject);
    return {
      sections: [whySection(shares, part), chain.length > 0 && chainSection(this.trace, chain)],
      chain,
    };
  }

  /**
   * @param {number} id
   * @returns {Promise<[string, Child][]>}
   */
  async #moreOfSlice(id) {
    const { slice, flow, text, sliceTrack } = this.trace;
    /** @param {number} other */
    const link = (other) =>
      linkTo(
        `slice:${other}`,
        `${text(slice.name[other])} ${describeThread(this.trace, sliceTrack.utid[slice.track_id[other]])}`,
      );
    /** @type {[string, Child][]} */
    const pairs = [
      [
        "Inside",
        slice.parent_id[id] >= 0 && linkTo(`slice:${slice.parent_id[id]}`, text(slice.name[slice.parent_id[id]])),
      ],
    ];
    flow.from_slice_id.forEach((from, row) => {
      if (from === id) pairs.push(["Leads to", link(flow.to_slice_id[row])]);
      if (flow.to_slice_id[row] === id) pairs.push(["Comes from", link(from)]);
    });
    const [slices, categories, args] = await this.#sliceDetails();
    const row = slices.indexOf(id);
    if (row >= 0) pairs.push(["Category", text(categories[row])], ["Arguments", args(row) && h("code", {}, args(row))]);
    return pairs;
  }

  /**
   * The wait that follows a sleep says who ended it.
   * @param {number} id
   * @returns {[string, Child][]}
   */
  #moreOfState(id) {
    const { state, statesOfThread } = this.trace;
    const own = statesOfThread(state.utid[id]);
    const at = own.indexOf(id);
    const waking = [id, own[at + 1]].find((row) => state.waker_utid[row] >= 0);
    const wakers = waking === undefined ? undefined : statesOfThread(state.waker_utid[waking]);
    const waker = wakers?.findLast(
      (row) => state.ts[row] <= state.ts[waking ?? id] && state.state[row] === State.running,
    );
    /** @param {number | undefined} row */
    const link = (row) =>
      row !== undefined &&
      linkTo(
        `state:${row}`,
        `${this.presenters.state.title(row)}, ${lengthOf(this.trace, { kind: "state", id: row })}`,
      );
    return [
      ["Waker", waker !== undefined && linkTo(`state:${waker}`, describeThread(this.trace, state.utid[waker]))],
      ["Before", link(own[at - 1])],
      ["After", link(own[at + 1])],
    ];
  }

  /**
   * @param {Item} item
   * @returns {Promise<Content>}
   */
  async ofItem({ kind, id }) {
    const { trace } = this;
    const table = trace[kind];
    /** @type {number | undefined} */
    const subject =
      kind === "slice" ? id : kind === "frame" || kind === "startup" ? trace[kind].rows[id].slice_id : undefined;
    const part =
      kind !== "slice" &&
      subject !== undefined &&
      h(
        "span",
        {},
        "Of its slice ",
        linkTo(`slice:${subject}`, this.presenters.slice.title(subject)),
        `, ${lengthOf(trace, { kind: "slice", id: subject })}`,
      );
    const { sections, chain } = await this.#explained(subject, part);
    /** @type {[string, Child][]} */
    const pairs = [
      ["Start", `+${offset(table.ts[id], 1000)}`],
      ["Clock", timestamp(trace.origin, table.ts[id])],
      ...this.presenters[kind].facts(id),
      ...(kind === "slice" ? await this.#moreOfSlice(id) : kind === "state" ? this.#moreOfState(id) : []),
    ];
    if (kind === "sched") pairs.push(["Track", linkTo(`track:thread:${trace.sched.utid[id]}`, "Show the thread")]);
    return {
      title: this.presenters[kind].title(id),
      length: lengthOf(trace, { kind, id }),
      sections: [
        ...sections,
        kind === "sample" &&
          section(
            "Stack",
            stackOf(trace, id).map((name) => h("div", {}, name)),
          ),
        section("Details", facts(pairs)),
      ],
      command: subject === undefined ? undefined : `zonetrace why FILE --slice ${subject}`,
      chain,
    };
  }

  /**
   * @param {Interval} range
   * @returns {Content}
   */
  ofRange(range) {
    const [from, to] = [range.from, range.to].map((time) => timestamp(this.trace.origin, time));
    const step = (range.to - range.from) / 100;
    return {
      title: `${offset(range.from, step, range.to)} to ${offset(range.to, step)}`,
      length: duration(range.to - range.from),
      sections: rangeSections(this.trace, range),
      command: `zonetrace summary FILE --from ${from} --to ${to}`,
    };
  }

  /**
   * A finding that points to an interval of a thread has the worst such interval explained.
   * @param {number} id
   * @param {Content} shown What its target shows by itself.
   * @returns {Promise<Content>}
   */
  async ofFinding(id, shown) {
    const { kind, detail, command, subject } = rowsOf(this.trace.answers.tables.findings)[id];
    return {
      ...shown,
      ...(subject === undefined ? {} : await this.#explained(subject, detail)),
      title: findingName(kind) + (subject === undefined ? `: ${detail}` : ""),
      length: `worst: ${shown.length}`,
      command,
    };
  }
}
