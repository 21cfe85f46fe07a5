import { fill, h, iconButton, listenToKeys } from "./base/dom.js";
import { followLinks, remember, remembered } from "./base/link.js";
import { topBar } from "./base/shell.js";
import { tabs, textField } from "./base/widgets.js";
import { json } from "./data/columns.js";
import { lazy } from "./data/ordered.js";
import { summaryPanel } from "./panels/summary.js";
import { flameKeys, profileView } from "./profile/profile_view.js";
import { selectionOn } from "./selection.js";
import { listenToInput } from "./timeline/input.js";
import { searchField } from "./timeline/search.js";
import { Timeline } from "./timeline/timeline.js";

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
    [swatch("missed"), "▲ A frame that the user saw drop"],
    [swatch("slow"), "▲ A slow frame; the trace cannot tell if it dropped"],
    [swatch("unseen"), "A slow frame that the user never saw"],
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

/**
 * The page of a trace: its summary, timeline and selection, and the keys and links that tie them.
 * @param {HTMLElement} root
 * @param {import("./data/trace.js").Trace} trace
 */
export function showTrace(root, trace) {
  const summary = summaryPanel(trace);
  const filter = textField("filter", "Filter tracks", (text) => timeline.relayout({ filter: text.trim(), scroll: 0 }));
  const corner = h(
    "div",
    { class: "row" },
    iconButton("sidebar", "Show or hide the summary (B)", toggleSummary),
    filter.element,
  );
  const timeline = new Timeline(trace, corner, rememberView);
  const { layout } = timeline;
  const selection = selectionOn(timeline);
  const search = searchField(timeline, (id) => go(`slice:${id}`));

  const stage = h("div", { class: "stage fill column" }, timeline.element, selection.element);
  const main = h("main", { class: "trace fill" }, summary, stage);
  main.addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target).closest("[data-target]")?.getAttribute("data-target");
    if (target) go(target);
  });
  const hasPaths = document.querySelector('script[data-column="paths.json"]') !== null;
  const paths = h("main", { class: "fill", hidden: true });
  const fillPaths = lazy(async () => fill(paths, profileView(await json("paths.json"))));
  // Of stack samples alone, the flame graph is the answer.
  const onlySamples = trace.sched.ts.length + trace.slice.ts.length === 0;
  const keys = !hasPaths ? ["timeline"] : onlySamples ? ["hotspots", "timeline"] : ["timeline", "hotspots"];
  const pages = tabs(Object.fromEntries(keys.map((key) => [key, tabNames[key]])), (key) => {
    paths.hidden = key === "timeline";
    main.hidden = search.element.hidden = !paths.hidden;
    if (main.hidden) fillPaths();
    remember("tab", key === keys[0] ? "" : key);
  });
  fill(root, topBar({ ...timelineKeys, ...flameKeys }, hasPaths && pages.element, search.element), main, paths);

  listenToInput(timeline, selection.select);
  listenToKeys(main, {
    f: selection.zoom,
    0: () => timeline.setView(0, trace.dur),
    escape: () => go(""),
    "/": () => search.input.select(),
    enter: (event) => search.step(event.shiftKey ? -1 : 1),
    t: () => filter.input.select(),
    p: () => timeline.item && timeline.toggle(layout.pinnedKeys, timeline.trackKeyOf(timeline.item)),
    b: toggleSummary,
  });
  followLinks(restore);

  /** @param {string} target A selection to zoom to, "track:KEY" to scroll to, or "pin:KEY,KEY". */
  function go(target) {
    if (target.startsWith("track:")) {
      timeline.reveal(target.slice("track:".length));
    } else if (target.startsWith("pin:")) {
      timeline.relayout({ pinnedKeys: new Set([...layout.pinnedKeys, ...split(target.slice("pin:".length))]) });
    } else {
      selection.select(target);
      selection.zoom();
    }
  }

  function toggleSummary() {
    summary.hidden = !summary.hidden;
    remember("summary", summary.hidden ? "hidden" : "");
  }

  function rememberView() {
    const { view } = timeline;
    if (filter.input.value.trim() !== layout.filter) filter.input.value = layout.filter;
    const isPlain = view.to - view.from === trace.dur && !timeline.selected;
    remember("view", isPlain ? "" : `${Math.round(view.from)},${Math.round(view.to)}`);
    remember("scroll", layout.scroll >= 1 ? String(Math.round(layout.scroll)) : "");
    remember("open", joined(layout.changed));
    remember("pin", joined(layout.pinnedKeys));
    remember("filter", layout.filter);
  }

  function restore() {
    const [from, to] = (remembered("view") ?? "").split(",").map(Number);
    const hasView = Number.isFinite(to - from) && to > from;
    pages.choose(remembered("tab"));
    summary.hidden = remembered("summary") === "hidden";
    timeline.relayout({
      changed: split(remembered("open")),
      pinnedKeys: split(remembered("pin")),
      filter: remembered("filter") ?? "",
      scroll: Number(remembered("scroll")) || 0,
    });
    timeline.setView(hasView ? from : 0, hasView ? to - from : trace.dur);
    search.find((search.input.value = remembered("search") ?? ""));
    // A link that someone typed, such as #select=slice:13, does not say where to look.
    selection.select(remembered("select") ?? "");
    if (!hasView) selection.zoom();
  }
}
