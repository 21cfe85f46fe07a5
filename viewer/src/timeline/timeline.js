import { fillBox, redrawer, sharpContext } from "../base/canvas.js";
import { fill, h } from "../base/dom.js";
import { clamp } from "../base/format.js";
import { theme } from "../base/theme.js";
import { commandLine } from "../base/widgets.js";
import { presentersOf } from "./items.js";
import { labelsOf } from "./labels.js";
import { Layout, placedRows, toggle } from "./layout.js";
import { drawChain, outline } from "./overlay.js";
import { Painter } from "./painter.js";
import { rulerOf, ticksOf } from "./ruler.js";
import { tracksOf } from "./tracks.js";
/** @import { Step } from "../data/explanations.js" */
/** @import { Interval } from "../data/range.js" */
/** @import { Trace } from "../data/trace.js" */
/** @import { Item, Kind } from "./items.js" */
/** @import { Placed } from "./layout.js" */
/** @import { Row } from "./rows.js" */
/** @import { Spans } from "./spans.js" */

const shortestView = 20;

/** The tracks over time: what is shown of them, and what is marked on them. */
export class Timeline {
  canvas = h("canvas", { class: "tracks", role: "img", "aria-label": "Timeline" });
  #painter = new Painter(this.canvas);
  #area = h("div", { class: "area" }, this.canvas);
  #scrollRoom = h("div");
  #scrollBar = h(
    "div",
    { class: "scroll-bar", tabindex: -1, onscroll: () => this.#followScrollBar() },
    this.#scrollRoom,
  );
  #scrollBarAt = 0;
  #nothing = h("div", { class: "nothing faint", hidden: true }, "No track has that name.");

  /** @type {Item | undefined} */
  item;
  /** @type {Interval | undefined} */
  range;
  /** @type {Step[]} */
  chain = [];
  /** @type {Spans | undefined} The slices that the search finds. */
  matches;
  /** @type {Uint8Array | undefined} By a name's id, whether the search finds it. */
  matchingNames;

  /**
   * @param {Trace} trace
   * @param {Node} corner What goes to the left of the ruler.
   * @param {() => void} onDrawn
   */
  constructor(trace, corner, onDrawn) {
    const { groups, trackKeyOf } = tracksOf(trace);
    this.trace = trace;
    this.presenters = presentersOf(trace, this);
    this.trackKeyOf = trackKeyOf;
    this.view = { from: 0, to: trace.dur };
    const isBlank = Object.keys(this.presenters).every((kind) => trace[/** @type {Kind} */ (kind)].ts.length === 0);
    if (isBlank) {
      const words = "This trace has no scheduling, slices, counters or samples to draw. To list its events:";
      fill(this.#nothing, words, commandLine("zonetrace events FILE"));
    }
    this.layout = new Layout(isBlank ? [] : groups);
    this.labels = labelsOf(this.layout, this.toggle);
    this.ruler = rulerOf(trace);
    this.element = h(
      "div",
      { class: "timeline" },
      h("div", { class: "corner" }, corner, this.labels.groupAbove),
      h("div", { class: "area ruler-area" }, this.ruler.canvas),
      this.labels.element,
      this.#area,
      this.#scrollBar,
      this.#nothing,
    );
    this.redraw = redrawer(this.#area, () => {
      this.#draw();
      onDrawn();
    });
  }

  get selected() {
    return this.range ?? (this.item && this.spanOf(this.item));
  }

  get width() {
    return this.#area.clientWidth;
  }

  /** @param {number} x From the left edge of the tracks. */
  timeAt(x) {
    return this.view.from + (x / this.width) * (this.view.to - this.view.from);
  }

  /**
   * @param {number} from
   * @param {number} length
   */
  setView(from, length) {
    const kept = Math.min(Math.max(length, shortestView), this.trace.dur);
    const start = clamp(from + (length - kept) / 2, 0, this.trace.dur - kept);
    this.view = { from: start, to: start + kept };
    this.redraw();
  }

  /**
   * @param {number} factor Above 1 to see more.
   * @param {number} x What stays in place.
   */
  zoom(factor, x) {
    const length = clamp((this.view.to - this.view.from) * factor, shortestView, this.trace.dur);
    this.setView(this.timeAt(x) - (x / this.width) * length, length);
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.layout.scroll = clamp(this.layout.scroll + down, 0, this.layout.mostScroll);
    this.setView(this.timeAt(right), this.view.to - this.view.from);
  }

  /** @param {Interval} span Fills about half of the width. */
  zoomTo({ from, to }) {
    const length = to > from ? (to - from) * 1.8 : Math.min(this.view.to - this.view.from, 1e6);
    this.setView((from + to - length) / 2, length);
  }

  /** @param {Partial<Layout>} [changes] */
  relayout(changes) {
    Object.assign(this.layout, changes).rebuild();
    this.redraw();
  }

  /** @type {typeof toggle} For the layout's sets. */
  toggle = (set, key) => {
    toggle(set, key);
    this.relayout();
  };

  /** @param {Item} item */
  spanOf({ kind, id }) {
    return { from: this.trace[kind].ts[id], to: this.trace[kind].end[id] };
  }

  /**
   * Opens what hides a track, and scrolls to it unless it is in sight.
   * @param {string} key
   * @param {Item} [item] On that track.
   * @param {boolean} [wholly] If not, it is enough that the item's row is in sight.
   */
  reveal(key, item, wholly = true) {
    const { layout } = this;
    const rows = layout.places.get(key)?.track.rows() ?? [];
    const index = item ? rows.findIndex((row) => this.#holds(row, item)) : -1;
    layout.uncover(key, index);
    layout.height = this.#area.clientHeight;
    const placed =
      layout.place(key) ?? layout.place(layout.groups.find((group) => group.key === key)?.tracks[0].key ?? "");
    if (placed && !placed.pinned) {
      const rowBottom = index < 0 ? placed.y + 20 : placedRows(placed)[index].top + 20;
      const bottom = wholly ? placed.y + placed.line.height : rowBottom;
      const top = wholly ? placed.y : rowBottom - 20;
      if (top < layout.pinnedHeight || bottom > layout.height)
        layout.scroll += Math.max(placed.y - layout.pinnedHeight - 52, rowBottom + 30 - layout.height);
    }
    this.redraw();
  }

  /**
   * @param {Row} row
   * @param {Item} item
   */
  #holds(row, { kind, id }) {
    if (row.kind !== kind) return false;
    if ("series" in row) return this.trace.counter.track_id[row.ids[0]] === this.trace.counter.track_id[id];
    return row.layers().some((spans) => spans.has(id, this.trace[kind].ts[id]));
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {{placed?: Placed, item?: Item, lost?: boolean}}
   */
  hitAt(x, y) {
    const inPinned = y < this.layout.pinnedHeight;
    const placed = this.layout.visible().find((at) => at.pinned === inPinned && y >= at.y && y < at.y + at.line.height);
    const row = placed && placedRows(placed).find((at) => y >= at.top && y < at.top + at.row.height)?.row;
    if (!row) return { placed };
    const time = this.timeAt(x);
    const slack = this.timeAt(x + ("points" in row ? 5 : 2)) - time;
    const found =
      "series" in row ? [row.ids[row.series().indexAt(time)]] : row.layers().map((spans) => spans.idAt(time, slack));
    const id = found.findLast((each) => each >= 0);
    const lost = "layers" in row && (row.lost?.().idAt(time, 0) ?? -1) >= 0;
    return { placed, item: id === undefined ? undefined : { kind: row.kind, id }, lost };
  }

  #followScrollBar() {
    if (this.#scrollBar.scrollTop === this.#scrollBarAt) return;
    this.layout.scroll = this.#scrollBarAt = this.#scrollBar.scrollTop;
    this.redraw();
  }

  #draw() {
    const { layout, view, width } = this;
    layout.height = this.#area.clientHeight;
    layout.scroll = clamp(layout.scroll, 0, layout.mostScroll);
    this.#scrollRoom.style.height = `${layout.height + layout.mostScroll}px`;
    if (Math.abs(this.#scrollBarAt - layout.scroll) >= 1) {
      this.#scrollBar.scrollTop = layout.scroll;
      this.#scrollBarAt = this.#scrollBar.scrollTop;
    }
    const visible = layout.visible();
    this.labels.update(visible);
    this.#nothing.hidden = layout.scrolling.lines.length > 0;
    this.ruler.draw(width, view, this.selected, this.matches);

    const context = sharpContext(this.canvas, width, layout.height);
    // A canvas loses its precision millions of pixels away.
    const xOf = (/** @type {number} */ time) =>
      clamp(((time - view.from) * width) / (view.to - view.from), -2000, width + 2000);
    const surface = { context, xOf, layout };
    this.#drawLines(surface, visible, false);
    if (layout.pinnedHeight > 0) {
      this.#drawLines(surface, visible, true);
      fillBox(context, theme.css.faint, [0, layout.pinnedHeight - 1, width, 1]);
    }
    if (this.range) {
      const [left, right] = [Math.round(xOf(this.range.from)), Math.round(xOf(this.range.to))];
      fillBox(context, theme.css.accent, [left, 0, right - left, layout.height], 0.1);
      for (const edge of [left, right]) fillBox(context, theme.css.accent, [edge, 0, 1, layout.height]);
    }
    drawChain(surface, this.chain);
  }

  /**
   * @param {import("./overlay.js").Surface} surface
   * @param {Placed[]} visible
   * @param {boolean} pinned Which of them to draw.
   */
  #drawLines(surface, visible, pinned) {
    const { context, layout } = surface;
    const [top, bottom] = pinned ? [0, layout.pinnedHeight] : [layout.pinnedHeight, layout.height];
    const lines = visible.filter((placed) => placed.pinned === pinned);
    const { width, item } = this;
    context.save();
    context.beginPath();
    context.rect(0, top, width + 1, bottom - top + 1);
    context.clip();
    fillBox(context, theme.css.surface, [0, top, width + 1, bottom - top + 1]);
    this.#painter.begin(this.view, this.matches);
    for (const placed of lines) {
      const isHeading = placed.line.key === placed.line.group.key;
      if (isHeading) fillBox(context, theme.css.raised, [0, placed.y, width, placed.line.height]);
      fillBox(context, isHeading ? theme.css.line : theme.css.grid, [0, placed.y, width, 1]);
      this.#painter.line(placed, bottom, this.presenters);
    }
    for (const { x } of ticksOf(this.view, width)) fillBox(context, theme.css.grid, [x, top, 1, bottom - top]);
    this.#painter.finish();

    const placed = item && lines.find(({ line }) => line.key === this.trackKeyOf(item));
    const at = placed && placedRows(placed).find(({ row }) => this.#holds(row, item));
    if (at) outline(surface, this.spanOf(item), at.top, at.row.height - 1, theme.css.text);
    context.restore();
  }
}
