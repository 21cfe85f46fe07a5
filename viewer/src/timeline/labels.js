import { fill, h, icon, iconButton } from "../base/dom.js";
import { clamp, count } from "../base/format.js";
import { fittedName } from "../base/widgets.js";
import { leastHeight, toggle } from "./layout.js";
/** @import { Layout, Line, Placed } from "./layout.js" */
/** @import { Group } from "./tracks.js" */

/** @param {{name: string, note: string}} named */
const wordsOf = ({ name, note }) => [fittedName(name), h("span", { class: "note faint" }, note)];
/** @param {Group} group A program's folder is left out. */
const headingOf = ({ name, note }) => ({ name: name.replace(/^\/\S*\//, ""), note });

/** The names to the left of the tracks. Only those on the screen exist. */
export class Labels {
  #scrolling = h("div", { class: "scrolling" });
  #pinned = h("div", { class: "pinned" });
  element = h("div", { class: "labels" }, this.#scrolling, this.#pinned);
  /** Names the group whose heading has scrolled away. Until one has, its room tells a newcomer the keys. */
  groupAbove = h("div", { class: "group-above" });
  #howToZoom = h("span", { class: "note faint" }, "W, S zoom · A, D pan");
  /** @type {WeakMap<Line, HTMLElement>} */
  #made = new WeakMap();
  /** @type {Line[]} */
  #shown = [];

  /**
   * @param {Layout} layout
   * @param {() => void} onChange
   */
  constructor(layout, onChange) {
    this.layout = layout;
    this.onChange = onChange;
  }

  /**
   * @param {Set<string>} set
   * @param {string} key
   */
  #toggler(set, key) {
    return () => {
      toggle(set, key);
      this.onChange();
    };
  }

  /** @param {Placed} placed */
  #make({ line, pinned }) {
    const { layout } = this;
    const { track, group } = line;
    const { name, note } = track ?? group;
    const common = { "data-key": line.key, style: `top:${line.top}px;height:${line.height}px` };
    const onclick = this.#toggler(layout.changed, line.key);
    if (line.rest !== undefined) {
      return h(
        "button",
        { ...common, class: "label more", onclick },
        line.rest > 0 ? `${count(line.rest, "more track")}` : "Fewer tracks",
      );
    }
    const title = `${name} ${note}${track ? `\n${group.name}` : ""}`;
    const words = wordsOf(track ?? headingOf(group));
    if (!track) {
      return h(
        "button",
        { ...common, class: "label group row", title, "aria-expanded": String(layout.isOpen(group)), onclick },
        icon("chevron"),
        words,
      );
    }
    const isPinned = layout.pinnedKeys.has(track.key);
    const pin = iconButton("pin", `${isPinned ? "Unpin" : "Pin"} ${name}`, this.#toggler(layout.pinnedKeys, track.key));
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
          { class: "deeper more", onclick: this.#toggler(layout.changed, deepKey) },
          hiddenRows > 0 ? count(hiddenRows, "more row") : "Fewer rows",
        ),
    );
  }

  /** @param {Placed[]} visible */
  update(visible) {
    const top = this.layout.pinnedHeight;
    this.#pinned.style.height = `${top}px`;
    this.#pinned.hidden = top === 0;
    this.#scrolling.style.transform = `translateY(${top - Math.round(this.layout.scroll)}px)`;
    if (visible.length !== this.#shown.length || visible.some(({ line }, i) => line !== this.#shown[i]))
      this.#show(visible);
    // A track keeps its name in sight for as long as it is.
    for (const { line, y, pinned } of visible) {
      const shift = pinned || !line.track ? 0 : clamp(top - y, 0, line.height - leastHeight);
      const style = this.#made.get(line)?.style;
      if (style) style.paddingTop = shift > 0 ? `${shift}px` : "";
    }
  }

  /** @param {Placed[]} visible */
  #show(visible) {
    this.#shown = visible.map(({ line }) => line);
    const first = visible.find(({ pinned }) => !pinned)?.line;
    fill(this.groupAbove, first && first.key !== first.group.key ? wordsOf(headingOf(first.group)) : this.#howToZoom);

    const focused = /** @type {HTMLElement | null} */ (document.activeElement)?.dataset.key;
    for (const placed of visible) if (!this.#made.has(placed.line)) this.#made.set(placed.line, this.#make(placed));
    const elements = (/** @type {boolean} */ wanted) =>
      visible.filter(({ pinned }) => pinned === wanted).map(({ line }) => this.#made.get(line));
    fill(this.#scrolling, elements(false));
    fill(this.#pinned, elements(true));
    const again = visible.findLast(({ line }) => line.key === focused);
    if (again) this.#made.get(again.line)?.focus({ preventScroll: true });
  }
}
