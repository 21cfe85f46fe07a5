import { fill, h, icon } from "../base/dom.js";
import { count } from "../base/format.js";
import { hint, meter } from "../base/widgets.js";

const rowsAtATime = 300;

/**
 * A table whose rows open to show their children, and whose headings sort it.
 * @param {import("../data/tree.js").Tree} tree
 * @param {string} sortedBy
 * @param {boolean} topDown If not, rows start closed, and a search looks at the outermost alone.
 * @param {(path: number) => void} onChoose
 */
export function treeTable(tree, sortedBy, topDown, onChoose) {
  const { columns } = tree.table;
  const element = h("div", { class: "tree-table" });
  /** @type {Map<number, boolean>} What the user opened or closed. */
  const opened = new Map();
  /** @type {Uint8Array | undefined} During a search: 1 for the matches, and 2 for what leads to one. */
  let found;
  let descending = true;
  let most = rowsAtATime;
  let current = -1;

  /** @param {string} text */
  function search(text) {
    found = text ? tree.search(text).matches : undefined;
    for (let path = (found?.length ?? 0) - 1; found && path >= 0; path--) {
      const parent = tree.parents[path];
      if (parent >= 0 && !topDown) found[path] = 0;
      else if (parent >= 0 && found[path]) found[parent] |= 2;
    }
    opened.clear();
    render();
  }

  /** @param {number} path */
  function reveal(path) {
    current = path;
    for (const above of tree.ancestry(path).slice(0, -1)) opened.set(above, true);
    render();
    element.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} path */
  function isOpen(path) {
    const heavy = topDown && tree.weight(path) >= tree.whole / 20;
    return opened.get(path) ?? (found ? found[path] >= 2 : heavy);
  }

  /** @param {number} parent */
  function sortedChildren(parent) {
    const cells = columns[sortedBy] ?? [];
    const sign = descending ? -1 : 1;
    return [...tree.children(parent)].sort((a, b) => {
      const [x, y] = [cells[a] ?? null, cells[b] ?? null];
      if (x === null || y === null) return Number(x === null) - Number(y === null);
      return sign * (typeof x === "string" ? x.localeCompare(y) : x - y);
    });
  }

  /** The first rows that are not folded away, and one more if there are more. */
  function visibleRows() {
    const rows = [];
    for (const stack = [{ path: -1, depth: -1, inMatch: false }]; stack.length > 0 && rows.length <= most;) {
      const row = /** @type {typeof stack[0]} */ (stack.pop());
      if (row.path >= 0) rows.push(row);
      if (row.path >= 0 && !isOpen(row.path)) continue;
      const inMatch = !found || row.inMatch || (found[row.path] & 1) === 1;
      for (const path of sortedChildren(row.path).reverse()) {
        if (inMatch || found?.[path]) stack.push({ path, depth: row.depth + 1, inMatch });
      }
    }
    return rows;
  }

  /** @param {{path: number, depth: number}} row */
  function rowElement({ path, depth }) {
    const toggler = h(
      "button",
      {
        class: "toggler faint",
        "aria-label": `Open or close ${tree.names[path]}`,
        "aria-expanded": String(isOpen(path)),
        disabled: tree.children(path).length === 0,
        "data-path": path,
        onclick: (event) => {
          event.stopPropagation();
          opened.set(path, !isOpen(path));
          render();
          /** @type {HTMLElement} */ (element.querySelector(`[data-path="${path}"]`))?.focus({ preventScroll: true });
        },
      },
      icon("chevron"),
    );
    const cells = tree.shownColumns.map(([column]) => {
      const value = columns[column][path];
      const isChange = /change|growth/.test(column) && value && columns.stands_out?.[path] !== 0;
      const kind = typeof value === "string" ? "text" : isChange ? (value > 0 ? "grew" : "shrank") : undefined;
      return h("td", { class: kind }, tree.format(column, value), column.endsWith("_share") && meter(value ?? 0));
    });
    const name = (columns.estimated?.[path] ? "~" : "") + tree.names[path];
    return h(
      "tr",
      { class: path === current && "current", onclick: () => onChoose(path) },
      h(
        "th",
        { scope: "row", title: tree.names[path], style: `--depth:${Math.min(depth, 40)}` },
        toggler,
        h((found?.[path] ?? 0) & 1 ? "mark" : "span", {}, name),
      ),
      cells,
    );
  }

  function render() {
    const headings = [["name", "Name"], ...tree.shownColumns].map(([column, heading]) => {
      const onclick = () => {
        descending = column === sortedBy ? !descending : column !== "name";
        sortedBy = column;
        render();
      };
      const order = column === sortedBy && (descending ? "descending" : "ascending");
      const isText = columns[column]?.some((cell) => typeof cell === "string");
      return h("th", { scope: "col", "aria-sort": order, class: isText && "text" }, h("button", { onclick }, heading));
    });
    const rows = visibleRows();
    const showMore = () => {
      most *= 2;
      render();
    };
    fill(
      element,
      h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows.slice(0, most).map(rowElement))),
      rows.length > most && h("button", { class: "link", onclick: showMore }, `Show more than ${count(most, "row")}`),
      tree.table.notes.map(hint),
    );
  }
  return { element, search, reveal };
}
