import { fillBox, redrawer, sharpContext, writeFitting } from "../base/canvas.js";
import { h } from "../base/dom.js";
import { percent } from "../base/format.js";
import { hueOf, theme } from "../base/theme.js";
import { hideTooltip, showTooltip } from "../base/widgets.js";
/** @import { Tree } from "../data/tree.js" */

export const levelHeight = 19;
/** The growth, in percent, that has the strongest colour. */
const fullGrowth = 50;

/** Callers above, callees below, each as wide as its weight. */
export class FlameGraph {
  #canvas = h("canvas", { role: "img", "aria-label": "Flame graph" });
  #room = h("div", {}, this.#canvas);
  element = h("div", { class: "flame-graph", onscroll: () => this.redraw() }, this.#room);
  redraw = redrawer(this.element, () => this.#draw());
  /** @type {{path: number, level: number, left: number, right: number}[]} */
  #boxes = [];
  /** The path that fills the width. */
  focus = -1;
  /** @type {Uint8Array | undefined} */
  matches;

  /**
   * @param {Tree} tree
   * @param {(path: number) => void} [onClick]
   */
  constructor(tree, onClick = (path) => this.zoom(path)) {
    this.tree = tree;
    this.#canvas.addEventListener("click", (event) => {
      const path = this.#pathAt(event);
      if (path !== undefined) onClick(path);
    });
    this.#canvas.addEventListener("pointermove", (event) => this.#describe(event));
    this.#canvas.addEventListener("pointerleave", hideTooltip);
  }

  /** @param {number} path */
  zoom(path) {
    this.focus = path;
    hideTooltip();
    this.redraw();
  }

  /** @param {MouseEvent} event */
  #pathAt({ offsetX, offsetY }) {
    const level = Math.floor((offsetY + this.element.scrollTop) / levelHeight);
    return this.#boxes.find((box) => box.level === level && box.left <= offsetX && offsetX < box.right)?.path;
  }

  /** @param {PointerEvent} event */
  #describe(event) {
    const { tree } = this;
    const path = this.#pathAt(event);
    this.#canvas.style.cursor = path === undefined ? "" : "pointer";
    if (path === undefined) return hideTooltip();
    const { columns } = tree.table;
    const lines = tree.shownColumns
      .filter(([column]) => (columns[column][path] ?? null) !== null && !column.endsWith("_share"))
      .map(([column, heading]) => `${heading}: ${tree.format(column, columns[column][path])}`);
    const share = percent((100 * tree.weight(path)) / tree.whole);
    showTooltip(event, tree.names[path] ?? "all", [`${share} of the whole`, ...lines]);
  }

  #layOut() {
    const { tree } = this;
    const right = this.element.clientWidth;
    const boxes = tree.ancestry(this.focus).map((path, level) => ({ path, level, left: 0, right }));
    for (let next = boxes.length - 1; next < boxes.length; next++) {
      const parent = boxes[next];
      const children = tree.children(parent.path);
      // Medians of several runs need not add up.
      const weight = Math.max(
        tree.weight(parent.path),
        children.reduce((sum, path) => sum + tree.weight(path), 0),
      );
      let left = parent.left;
      for (const path of children) {
        const width = (tree.weight(path) / weight) * (parent.right - parent.left);
        if (!(width >= 0.5)) break;
        boxes.push({ path, level: parent.level + 1, left, right: (left += width) });
      }
    }
    return boxes;
  }

  /**
   * @param {number} path
   * @returns {[colour: string, strength: number]}
   */
  #colourOf(path) {
    const { columns } = this.tree.table;
    if (path < 0 || this.matches?.[path] === 0) return [theme.css.dimmed, 1];
    if (this.matches) return [theme.css.match, 1];
    if (!columns.total_change) return [theme.nameCss[hueOf(this.tree.names[path])], 1];
    const growth =
      columns.stands_out?.[path] === 0
        ? 0
        : (columns.growth?.[path] ?? Math.sign(columns.total_change[path]) * fullGrowth);
    return [growth > 0 ? theme.css.grew : theme.css.shrank, Math.min(Math.abs(growth) / fullGrowth, 1) ** 0.7];
  }

  #draw() {
    const { tree } = this;
    const { clientWidth, clientHeight, scrollTop } = this.element;
    this.#boxes = this.#layOut();
    this.#room.style.height = `${Math.max((this.#boxes[this.#boxes.length - 1].level + 1) * levelHeight, clientHeight)}px`;
    const context = sharpContext(this.#canvas, clientWidth, clientHeight);
    const focusLevel = tree.ancestry(this.focus).length - 1;
    context.font = theme.font;
    fillBox(context, theme.css.surface, [0, 0, clientWidth + 1, clientHeight + 1]);
    for (const { path, level, left, right } of this.#boxes) {
      const top = level * levelHeight - Math.round(scrollTop);
      if (top < -levelHeight || top > clientHeight) continue;
      const x = Math.round(left);
      const width = Math.max(Math.round(right) - x - (right - left > 3 ? 1 : 0), 1);
      const [colour, strength] = this.#colourOf(path);
      fillBox(context, theme.css.dimmed, [x, top, width, levelHeight - 1]);
      fillBox(context, colour, [x, top, width, levelHeight - 1], strength * (level < focusLevel ? 0.35 : 1));
      if (width < 26) continue;
      const name = tree.names[path] ?? "all";
      const growth = tree.table.columns.growth?.[path];
      const change = Math.abs(growth) >= 0.05 ? `  ${tree.format("growth", growth)}` : "";
      const amount = tree.format(tree.weightColumn, tree.weight(path)) + change;
      const [nameWidth, amountWidth] = [name, amount].map((text) => context.measureText(text).width);
      context.fillStyle = theme.css.ink;
      writeFitting(context, name, x + 5, top + levelHeight / 2, width - 8);
      context.globalAlpha = 0.7;
      if (nameWidth + amountWidth + 18 < width) context.fillText(amount, x + nameWidth + 13, top + levelHeight / 2);
      context.globalAlpha = 1;
    }
  }
}
