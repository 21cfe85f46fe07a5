import { fill, h, icon, iconButton } from "../base/dom.js";
import { clamp, count } from "../base/format.js";
import { fittedName } from "../base/widgets.js";
import { leastHeight } from "./layout.js";
/** @import { Layout, Line, Placed } from "./layout.js" */
/** @import { Group } from "./tracks.js" */

/** @param {{name: string, note: string}} named */
const wordsOf = ({ name, note }) => [fittedName(name), h("span", { class: "note faint" }, note)];
/** @param {Group} group A program's folder is left out. */
const headingOf = ({ name, note }) => ({ name: name.replace(/^\/\S*\//, ""), note });

/**
 * The names to the left of the tracks. Only those on the screen exist.
 * @param {Layout} layout
 * @param {(set: Set<string>, key: string) => void} toggle
 */
export function labelsOf(layout, toggle) {
  const scrollingPart = h("div", { class: "scrolling" });
  const pinnedPart = h("div", { class: "pinned" });
  /** Names the group whose heading has scrolled away. Until one has, its room tells a newcomer the keys. */
  const groupAbove = h("div", { class: "group-above row" });
  const howToZoom = h("span", { class: "note faint" }, "W, S zoom · A, D pan");
  /** @type {WeakMap<Line, HTMLElement>} */
  const made = new WeakMap();
  /** @type {Line[]} */
  let shown = [];

  /** @param {Placed} placed */
  function make({ line, pinned }) {
    const { track, group } = line;
    const { name, note } = track ?? group;
    const common = { "data-key": line.key, style: `top:${line.top}px;height:${line.height}px` };
    const button = { ...common, onclick: () => toggle(layout.changed, line.key) };
    if (line.rest !== undefined) {
      const words = line.rest > 0 ? count(line.rest, "more track") : "Fewer tracks";
      return h("button", { ...button, class: "label more faint" }, words);
    }
    const title = `${name} ${note}${track ? `\n${group.name}` : ""}`;
    const words = wordsOf(track ?? headingOf(group));
    if (!track) {
      return h(
        "button",
        { ...button, class: "label group row", title, "aria-expanded": String(layout.isOpen(group)) },
        icon("chevron"),
        words,
      );
    }
    const isPinned = layout.pinnedKeys.has(track.key);
    const pin = iconButton("pin", `${isPinned ? "Unpin" : "Pin"} ${name}`, () => toggle(layout.pinnedKeys, track.key));
    pin.setAttribute("aria-pressed", String(isPinned));
    const hiddenRows = track.rows().length - line.rows.length;
    const deepKey = `deep:${track.key}`;
    return h(
      "div",
      { ...common, class: "label track", title },
      h("div", { class: "row" }, words, pin),
      line.rows.map(
        (row) =>
          "series" in row &&
          !row.clock &&
          h("div", { class: "note faint extent row" }, `${count(row.series().least)} to ${count(row.series().most)}`),
      ),
      pinned && line.height > 36 && h("span", { class: "note faint" }, group.name),
      (hiddenRows > 0 || layout.changed.has(deepKey)) &&
        h(
          "button",
          { class: "deeper more faint", onclick: () => toggle(layout.changed, deepKey) },
          hiddenRows > 0 ? count(hiddenRows, "more row") : "Fewer rows",
        ),
    );
  }

  /** @param {Placed[]} visible */
  function update(visible) {
    const top = layout.pinnedHeight;
    pinnedPart.style.height = `${top}px`;
    pinnedPart.hidden = top === 0;
    scrollingPart.style.transform = `translateY(${top - Math.round(layout.scroll)}px)`;
    if (visible.length !== shown.length || visible.some(({ line }, i) => line !== shown[i])) show(visible);
    // A track keeps its name in sight for as long as it is.
    for (const { line, y, pinned } of visible) {
      const shift = pinned || !line.track ? 0 : clamp(top - y, 0, line.height - leastHeight);
      const style = made.get(line)?.style;
      if (style) style.paddingTop = shift > 0 ? `${shift}px` : "";
    }
  }

  /** @param {Placed[]} visible */
  function show(visible) {
    shown = visible.map(({ line }) => line);
    const first = visible.find(({ pinned }) => !pinned)?.line;
    fill(groupAbove, first && first.key !== first.group.key ? wordsOf(headingOf(first.group)) : howToZoom);

    const focused = /** @type {HTMLElement | null} */ (document.activeElement)?.dataset.key;
    for (const placed of visible) if (!made.has(placed.line)) made.set(placed.line, make(placed));
    const elements = (/** @type {boolean} */ wanted) =>
      visible.filter(({ pinned }) => pinned === wanted).map(({ line }) => made.get(line));
    fill(scrollingPart, elements(false));
    fill(pinnedPart, elements(true));
    const again = visible.findLast(({ line }) => line.key === focused);
    if (again) made.get(again.line)?.focus({ preventScroll: true });
  }
  return { element: h("div", { class: "labels" }, scrollingPart, pinnedPart), groupAbove, update };
}
