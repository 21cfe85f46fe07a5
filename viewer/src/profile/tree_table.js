import { fill, h, icon } from "../base/dom.js";
import { count } from "../base/format.js";
import { hint, meter } from "../base/widgets.js";
import { shownColumns } from "./columns_shown.js";
/** @import { Tree } from "../data/tree.js" */

const rowsAtATime = 300;

/** A table whose rows open to show their children, and whose headings sort it. */
export class TreeTable {
  element = h("div", { class: "tree-table" });
  /** @type {Map<number, boolean>} What the user opened or closed. */
  #opened = new Map();
  /** @type {Uint8Array | undefined} During a search: 1 for the matches, and 2 for what leads to one. */
  #found;
  #descending = true;
  #most = rowsAtATime;
  #current = -1;

  /**
   * @param {Tree} tree
   * @param {string} sortedBy
   * @param {boolean} topDown If not, rows start closed, and a search looks at the outermost alone.
   * @param {(path: number) => void} onChoose
   */
  constructor(tree, sortedBy, topDown, onChoose) {
    this.tree = tree;
    this.sortedBy = sortedBy;
    this.topDown = topDown;
    this.onChoose = onChoose;
  }

  /** @param {string} text */
  search(text) {
    const found = text ? this.tree.search(text).matches : undefined;
    for (let path = (found?.length ?? 0) - 1; found && path >= 0; path--) {
      const parent = this.tree.parents[path];
      if (parent >= 0 && !this.topDown) found[path] = 0;
      else if (parent >= 0 && found[path]) found[parent] |= 2;
    }
    this.#found = found;
    this.#opened.clear();
    this.render();
  }

  /** @param {number} path */
  reveal(path) {
    this.#current = path;
    for (const above of this.tree.ancestry(path).slice(0, -1)) this.#opened.set(above, true);
    this.render();
    this.element.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} path */
  #isOpen(path) {
    const heavy = this.topDown && this.tree.weight(path) >= this.tree.whole / 20;
    return this.#opened.get(path) ?? (this.#found ? this.#found[path] >= 2 : heavy);
  }

  /** @param {number} parent */
  #sortedChildren(parent) {
    const cells = this.tree.table.columns[this.sortedBy] ?? [];
    const sign = this.#descending ? -1 : 1;
    return [...this.tree.children(parent)].sort((a, b) => {
      const [x, y] = [cells[a] ?? null, cells[b] ?? null];
      if (x === null || y === null) return Number(x === null) - Number(y === null);
      return sign * (typeof x === "string" ? x.localeCompare(y) : x - y);
    });
  }

  /** The first rows that are not folded away, and one more if there are more. */
  #visibleRows() {
    const rows = [];
    for (const stack = [{ path: -1, depth: -1, inMatch: false }]; stack.length > 0 && rows.length <= this.#most;) {
      const row = /** @type {typeof stack[0]} */ (stack.pop());
      if (row.path >= 0) rows.push(row);
      if (row.path >= 0 && !this.#isOpen(row.path)) continue;
      const inMatch = !this.#found || row.inMatch || (this.#found[row.path] & 1) === 1;
      for (const path of this.#sortedChildren(row.path).reverse()) {
        if (inMatch || this.#found?.[path]) stack.push({ path, depth: row.depth + 1, inMatch });
      }
    }
    return rows;
  }

  /**
   * @param {string} column
   * @param {number} path
   */
  #cell(column, path) {
    const { columns } = this.tree.table;
    const value = columns[column][path];
    const isChange = /change|growth/.test(column) && value && columns.stands_out?.[path] !== 0;
    const kind = typeof value === "string" ? "text" : isChange ? (value > 0 ? "grew" : "shrank") : undefined;
    return h("td", { class: kind }, this.tree.format(column, value), column.endsWith("_share") && meter(value ?? 0));
  }

  /** @param {{path: number, depth: number}} row */
  #row({ path, depth }) {
    const { tree } = this;
    const toggler = h(
      "button",
      {
        class: "toggler faint",
        "aria-label": `Open or close ${tree.names[path]}`,
        "aria-expanded": String(this.#isOpen(path)),
        disabled: tree.children(path).length === 0,
        "data-path": path,
        onclick: (/** @type {MouseEvent} */ event) => {
          event.stopPropagation();
          this.#opened.set(path, !this.#isOpen(path));
          this.render();
          /** @type {HTMLElement | null} */ (this.element.querySelector(`[data-path="${path}"]`))?.focus({
            preventScroll: true,
          });
        },
      },
      icon("chevron"),
    );
    const name = (tree.table.columns.estimated?.[path] ? "~" : "") + tree.names[path];
    return h(
      "tr",
      { class: path === this.#current && "current", onclick: () => this.onChoose(path) },
      h(
        "th",
        { scope: "row", title: tree.names[path], style: `--depth:${Math.min(depth, 40)}` },
        toggler,
        h((this.#found?.[path] ?? 0) & 1 ? "mark" : "span", {}, name),
      ),
      shownColumns(tree).map(([column]) => this.#cell(column, path)),
    );
  }

  render() {
    const headings = [["name", "Name"], ...shownColumns(this.tree)].map(([column, heading]) => {
      const onclick = () => {
        this.#descending = column === this.sortedBy ? !this.#descending : column !== "name";
        this.sortedBy = column;
        this.render();
      };
      const order = column === this.sortedBy && (this.#descending ? "descending" : "ascending");
      const isText = this.tree.table.columns[column]?.some((cell) => typeof cell === "string");
      return h("th", { scope: "col", "aria-sort": order, class: isText && "text" }, h("button", { onclick }, heading));
    });
    const rows = this.#visibleRows();
    const showMore = () => {
      this.#most *= 2;
      this.render();
    };
    fill(
      this.element,
      h(
        "table",
        {},
        h("thead", {}, h("tr", {}, headings)),
        h(
          "tbody",
          {},
          rows.slice(0, this.#most).map((row) => this.#row(row)),
        ),
      ),
      rows.length > this.#most &&
        h("button", { class: "link", onclick: showMore }, `Show more than ${count(this.#most, "row")}`),
      this.tree.table.notes.map(hint),
    );
  }
}
