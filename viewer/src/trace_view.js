import { fill, h, iconButton, isForOthers } from "./base/dom.js";
import { followLinks, remember, remembered } from "./base/link.js";
import { topBar } from "./base/shell.js";
import { tabs, textField } from "./base/widgets.js";
import { json } from "./data/columns.js";
import { lazy } from "./data/ordered.js";
import { summaryPanel } from "./panels/summary.js";
import { flameKeys, profileView } from "./profile/profile_view.js";
import { Selection } from "./selection.js";
import { listenToInput } from "./timeline/input.js";
import { toggle } from "./timeline/layout.js";
import { searchField } from "./timeline/search.js";
import { Timeline } from "./timeline/timeline.js";
/** @import { Trace } from "./data/trace.js" */

/** @param {string} colour Its name in the style sheet. */
const swatch = (colour) => h("i", { class: "swatch", style: `background:var(--${colour})` });

/** @type {import("./base/shell.js").KeyList} */
const timelineKeys = {
  Move: [
    ["W, S", "Zoom in and out, at the pointer"],
    ["A, D", "Pan left and right; faster with Shift"],
    ["↑, ↓, Wheel", "Scroll the tracks"],
    ["Ctrl+Wheel, Pinch", "Zoom"],
    ["Shift+Drag, Swipe", "Pan"],
    ["F", "Zoom to the selection"],
    ["0", "Show the whole trace"],
  ],
  Select: [
    ["Click", "Select, and see why it took long"],
    ["Drag", "Select a range"],
    ["Esc", "Select nothing"],
    ["/", "Search slices"],
    ["Enter, Shift+Enter", "Next and previous match"],
    ["T", "Filter tracks"],
    ["P", "Pin the selection's track"],
    ["B", "Show or hide the summary"],
  ],
  Colours: [
    [swatch("running"), "A thread runs"],
    [swatch("waiting_for_cpu"), "It waits for a CPU"],
    [swatch("io"), "It waits for I/O"],
    [swatch("blocked"), "It is blocked in the kernel"],
    [swatch("asleep"), "It sleeps"],
    [swatch("missed"), "▲ A missed frame"],
    [swatch("hatching"), "Not recorded, as when events were lost"],
  ],
};

/** @type {Record<string, string>} */
const tabNames = { timeline: "Timeline", hotspots: "Hot spots" };

/** @param {Set<string>} keys */
const joined = (keys) => [...keys].map((key) => key.replaceAll("%", "%25").replaceAll(",", "%2C")).join(",");
/** @param {string | null} text */
const split = (text) =>
  new Set((text ? text.split(",") : []).map((key) => key.replaceAll("%2C", ",").replaceAll("%25", "%")));

/** The page of a trace: its summary, timeline and selection, and the keys and links that tie them. */
export class TraceView {
  /**
   * @param {Trace} trace
   * @param {string} title
   * @param {boolean} hasPaths
   */
  constructor(trace, title, hasPaths) {
    this.filter = textField("filter", "Filter tracks", (text) => {
      Object.assign(this.timeline.layout, { filter: text.trim(), scroll: 0 });
      this.timeline.relayout();
    });
    const corner = h(
      "div",
      {},
      iconButton("sidebar", "Show or hide the summary (B)", () => this.#toggleSummary()),
      this.filter.element,
    );
    this.timeline = new Timeline(trace, corner, () => this.#rememberView());
    this.selection = new Selection(this.timeline);
    this.search = searchField(this.timeline, (id) => this.#go(`slice:${id}`));
    this.summary = summaryPanel(trace);

    const stage = h("div", { class: "stage fill column" }, this.timeline.element, this.selection.element);
    const main = h("main", { class: "trace fill" }, this.summary, stage);
    main.addEventListener("click", (event) => {
      const target = /** @type {Element} */ (event.target).closest("[data-target]")?.getAttribute("data-target");
      if (target) this.#go(target);
    });
    const paths = h("main", { class: "fill", hidden: true });
    const fillPaths = lazy(async () => fill(paths, profileView(await json("paths.json"))));
    // Of stack samples alone, the flame graph is the answer.
    const onlySamples = trace.sched.ts.length + trace.slice.ts.length === 0;
    const keys = !hasPaths ? ["timeline"] : onlySamples ? ["hotspots", "timeline"] : ["timeline", "hotspots"];
    this.tabs = tabs(Object.fromEntries(keys.map((key) => [key, tabNames[key]])), (key) => {
      paths.hidden = key === "timeline";
      main.hidden = this.search.element.hidden = !paths.hidden;
      if (main.hidden) fillPaths();
      remember("tab", key === keys[0] ? "" : key);
    });
    this.elements = [
      topBar(title, { ...timelineKeys, ...flameKeys }, hasPaths && this.tabs.element, this.search.element),
      main,
      paths,
    ];
  }

  /** Call once the elements are in the document. */
  start() {
    listenToInput(this.timeline, ({ item, range }) => {
      this.selection.select(item ? `${item.kind}:${item.id}` : range ? `range:${range.from},${range.to}` : "");
      // The panel that opens may cover what was clicked.
      if (item) this.timeline.reveal(this.timeline.trackKeyOf(item), item, false);
    });
    window.addEventListener("keydown", (event) => this.#onKey(event));
    followLinks(() => this.#restore());
  }

  /** @param {string} target A selection to zoom to, "track:KEY" to scroll to, or "pin:KEY,KEY". */
  #go(target) {
    const { timeline } = this;
    if (target.startsWith("track:")) {
      timeline.reveal(target.slice("track:".length));
    } else if (target.startsWith("pin:")) {
      for (const key of split(target.slice("pin:".length))) timeline.layout.pinnedKeys.add(key);
      timeline.relayout();
    } else {
      this.selection.select(target);
      this.selection.zoom();
    }
  }

  #toggleSummary() {
    this.summary.hidden = !this.summary.hidden;
    remember("summary", this.summary.hidden ? "hidden" : "");
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { timeline } = this;
    const pin = () => {
      if (timeline.item) toggle(timeline.layout.pinnedKeys, timeline.trackKeyOf(timeline.item));
      timeline.relayout();
    };
    /** @type {Record<string, () => void>} */
    const actions = {
      f: () => this.selection.zoom(),
      0: () => timeline.setView(0, timeline.trace.dur),
      escape: () => this.#go(""),
      "/": () => this.search.input.select(),
      enter: () => this.search.step(event.shiftKey ? -1 : 1),
      t: () => this.filter.input.select(),
      p: pin,
      b: () => this.#toggleSummary(),
    };
    const action = actions[event.key.toLowerCase()];
    const pressesButton = event.key === "Enter" && event.target !== document.body;
    if (!action || pressesButton || isForOthers(event) || timeline.width === 0) return;
    event.preventDefault();
    action();
  }

  #rememberView() {
    const { view, layout, trace } = this.timeline;
    if (this.filter.input.value.trim() !== layout.filter) this.filter.input.value = layout.filter;
    const isPlain = view.to - view.from === trace.dur && !this.timeline.selected;
    remember("view", isPlain ? "" : `${Math.round(view.from)},${Math.round(view.to)}`);
    remember("scroll", layout.scroll >= 1 ? String(Math.round(layout.scroll)) : "");
    remember("open", joined(layout.changed));
    remember("pin", joined(layout.pinnedKeys));
    remember("filter", layout.filter);
  }

  #restore() {
    const { timeline, search } = this;
    const [from, to] = (remembered("view") ?? "").split(",").map(Number);
    const hasView = Number.isFinite(to - from) && to > from;
    this.tabs.choose(remembered("tab"));
    this.summary.hidden = remembered("summary") === "hidden";
    Object.assign(timeline.layout, {
      changed: split(remembered("open")),
      pinnedKeys: split(remembered("pin")),
      filter: remembered("filter") ?? "",
      scroll: Number(remembered("scroll")) || 0,
    });
    timeline.relayout();
    timeline.setView(hasView ? from : 0, hasView ? to - from : timeline.trace.dur);
    search.find((search.input.value = remembered("search") ?? ""));
    // A link that someone typed, such as #select=slice:13, does not say where to look.
    this.selection.select(remembered("select") ?? "");
    if (!hasView) this.selection.zoom();
  }
}
