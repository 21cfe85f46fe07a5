import { h } from "./base/dom.js";
import { clamp } from "./base/format.js";
import { remember } from "./base/link.js";
import { splitter } from "./base/widgets.js";
import { rowsOf } from "./data/columns.js";
import { Details } from "./panels/details.js";
/** @import { Interval } from "./data/range.js" */
/** @import { Item, Kind } from "./timeline/items.js" */
/** @import { Timeline } from "./timeline/timeline.js" */

/**
 * What is selected, on the timeline and in the panel below it. A target names it as a link does:
 * "slice:13", "range:1000,2000" or "finding:0".
 */
export class Selection {
  #target = "";
  /** @type {string | undefined} */
  #track;

  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.details = new Details(timeline.trace, timeline.presenters);
    this.element = h("div", { hidden: true }, splitter(this.details.element), this.details.element);
  }

  zoom() {
    if (this.timeline.selected) this.timeline.zoomTo(this.timeline.selected);
    if (this.#track) this.timeline.reveal(this.#track, this.timeline.item);
  }

  /**
   * @param {string} target
   * @returns {{item?: Item, range?: Interval, finding?: number, track?: string}} Empty if it names nothing.
   */
  #resolve(target) {
    const { trace, presenters } = this.timeline;
    const [name, rest = ""] = target.split(":");
    const [id, second] = rest.split(",").map(Number);
    if (name === "range") {
      const [from, to] = [id, second].map((time) => clamp(Math.round(time), 0, trace.dur));
      return from < to ? { range: { from, to } } : {};
    }
    if (name === "finding") {
      const row = rowsOf(trace.answers.tables.findings)[id];
      if (!row) return {};
      const track = row.utid === undefined ? `cpu:${row.cpu}` : `thread:${row.utid}`;
      return {
        ...this.#resolve(row.frame === undefined ? `range:${row.from},${row.to}` : `frame:${row.frame}`),
        finding: id,
        track,
      };
    }
    const kind = /** @type {Kind} */ (name);
    return Object.hasOwn(presenters, kind) && id in trace[kind].ts ? { item: { kind, id } } : {};
  }

  /** @param {string} target Empty for nothing. */
  async select(target) {
    const { timeline, details } = this;
    const { item, range, finding, track } = this.#resolve(target);
    this.#target = target;
    this.#track = item ? timeline.trackKeyOf(item) : track;
    Object.assign(timeline, { item, range, chain: [] });
    this.element.hidden = !item && !range;
    remember("select", item || range ? target : "");
    for (const card of document.querySelectorAll(".card"))
      card.setAttribute("aria-current", String(card.getAttribute("data-target") === target));
    timeline.redraw();

    const plain = item ? await details.ofItem(item) : range && details.ofRange(range);
    const content = plain && finding !== undefined ? await details.ofFinding(finding, plain) : plain;
    if (!content || this.#target !== target) return;
    const close = () => this.select("");
    details.show(content, () => this.zoom(), close);
    timeline.chain = content.chain ?? [];
    timeline.redraw();
  }
}
