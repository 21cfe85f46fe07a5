import { fill, h, iconButton } from "./base/dom.js";
import { clamp } from "./base/format.js";
import { remember } from "./base/link.js";
import { commandLine, splitter } from "./base/widgets.js";
import { rowsOf } from "./data/columns.js";
import { explanationOf } from "./data/explanations.js";
import { findingDetails, itemDetails, rangeDetails } from "./panels/details.js";
import { chainSection, diagnosisSection, whySection } from "./panels/why.js";
/** @import { Interval } from "./data/range.js" */
/** @import { Item, Kind } from "./timeline/items.js" */

/**
 * What is selected, on the timeline and in the panel below it. A target names it as a link does:
 * "slice:13", "range:1000,2000" or "finding:0".
 * @param {import("./timeline/timeline.js").Timeline} timeline
 */
export function selectionOn(timeline) {
  const { trace, presenters } = timeline;
  const panel = h("div", { class: "details column", role: "region", "aria-label": "Selection" });
  const element = h("div", { hidden: true }, splitter(panel), panel);
  let latest = { target: "", track: "" };

  const zoom = () => {
    if (timeline.selected) timeline.zoomTo(timeline.selected);
    if (latest.track) timeline.reveal(latest.track, timeline.item);
  };

  /** @type {(target: string) => {item?: Item, range?: Interval, finding?: Record<string, any>, track?: string}} */
  const resolve = (target) => {
    const [name, rest = ""] = target.split(":");
    const [id, second] = rest.split(",").map(Number);
    if (name === "range") {
      const [from, to] = [id, second].map((time) => clamp(Math.round(time), 0, trace.dur));
      return from < to ? { range: { from, to } } : {};
    }
    const finding = name === "finding" && rowsOf(trace.answers.tables.findings)[id];
    if (finding) {
      const { utid, cpu, frame, from, to } = finding;
      const track = utid !== undefined ? `thread:${utid}` : cpu !== undefined ? `cpu:${cpu}` : "";
      return { ...resolve(frame === undefined ? `range:${from},${to}` : `frame:${frame}`), finding, track };
    }
    const kind = /** @type {Kind} */ (name);
    return Object.hasOwn(presenters, kind) && id in trace[kind].ts ? { item: { kind, id } } : {};
  };

  /** @param {string} target Empty for nothing. */
  const select = async (target) => {
    const { item, range, finding, track = "" } = resolve(target);
    latest = { target, track: item ? timeline.trackKeyOf(item) : track };
    Object.assign(timeline, { item, range, chain: [] });
    element.hidden = !item && !range;
    remember("select", item || range ? target : "");
    for (const card of document.querySelectorAll(".card"))
      card.setAttribute("aria-current", String(card.getAttribute("data-target") === target));
    timeline.redraw();

    const plain = item ? await itemDetails(trace, item, presenters[item.kind]) : range && rangeDetails(trace, range);
    if (!plain) return;
    const shown = finding ? findingDetails(finding, plain) : plain;
    const { title, length, command, sections, subject, part } = shown;
    const { shares, chain = [], verdict } = subject === undefined ? {} : await explanationOf(subject);
    if (latest.target !== target) return;
    const header = h(
      "header",
      { class: "row" },
      h("h2", { title }, title),
      h("span", { class: "length faint" }, length),
      command && commandLine(command),
      iconButton("zoom", "Zoom to the selection (F)", zoom),
      iconButton("close", "Close the selection (Esc)", () => select("")),
    );
    const explained = [
      diagnosisSection(shown.verdict ?? verdict),
      shares && whySection(shares, part),
      chain.length > 0 && chainSection(trace, chain),
    ];
    fill(panel, header, h("div", { class: "sections fill" }, explained, sections));
    timeline.chain = chain;
    timeline.redraw();
  };
  return { element, select, zoom };
}
