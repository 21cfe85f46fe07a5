import { fill, h, listenToKeys } from "../base/dom.js";
import { capitalised, count, percent } from "../base/format.js";
import { followLinks, remember, remembered } from "../base/link.js";
import { figure, hint, splitter, tabs, textField } from "../base/widgets.js";
import { rowsOf } from "../data/columns.js";
import { Tree } from "../data/tree.js";
import { FlameGraph, levelHeight } from "./flame_graph.js";
import { treeTable } from "./tree_table.js";
/** @import { Table } from "../data/columns.js" */

/**
 * The rows of `hotspots` or of `diff`.
 * @typedef {object} Paths
 * @property {string} weight A column of `top_down`.
 * @property {string} self_weight A column of `bottom_up`.
 * @property {string[]} notes
 * @property {string[]} warnings
 * @property {Table} top_down
 * @property {Table} bottom_up
 * @property {Table} [totals] Of a diff: the whole, and what else was compared.
 */

/** @type {import("../base/shell.js").KeyList} */
export const flameKeys = {
  "Flame graph": [
    ["Click", "Zoom into a zone"],
    ["Esc", "Zoom out"],
    ["/", "Search by name"],
  ],
};

/** @type {Record<string, string>} What the whole is, by its column. */
const afterWhole = {
  total_samples: " samples",
  total_calls: " calls",
  total_cpu: " of CPU time",
  total_bytes: " allocated",
  total_live_bytes: " live",
};

/** The columns that a flame graph can take its widths from. */
const widthNames = {
  new_total: "New widths",
  old_total: "Old widths",
  total: "Wall time",
  total_cpu: "CPU time",
  total_bytes: "All bytes",
  total_live_bytes: "Live bytes",
};

/**
 * The page's own weight first. Empty if it has no rival.
 * @param {Paths} paths
 */
function widthChoices({ top_down, weight }) {
  const choices = Object.entries(widthNames).filter(([column]) => column in top_down.columns);
  choices.sort(([a], [b]) => Number(b === weight) - Number(a === weight));
  return choices.length > 1 && choices[0][0] === weight ? choices : [];
}

/** @param {Paths} paths */
function headline({ totals, top_down, weight }) {
  if (!totals) {
    const tree = new Tree(top_down, weight);
    return [
      figure(tree.format(weight, tree.whole) + (afterWhole[weight] ?? ""), `in ${count(tree.names.length, "path")}`),
    ];
  }
  const tree = new Tree(totals, "new_total", []);
  return rowsOf(totals).map((row, i) => {
    const direction = row.stands_out === 0 || !row.total_change ? undefined : row.total_change > 0 ? "grew" : "shrank";
    const [before, after] = ["old_total", "new_total"].map((column) => tree.format(column, row[column] ?? "none"));
    return figure(
      tree.format("growth", row.growth ?? row.status),
      `${i === 0 ? "in all" : row.path}: ${before} to ${after}${row.unit === "ns" || row.unit === "bytes" ? "" : ` ${row.unit}`}${row.stands_out === 0 ? ", within the noise" : ""}`,
      direction,
    );
  });
}

/**
 * A flame graph over its tables.
 * @param {Paths} paths
 */
export function profileView(paths) {
  const isDiff = paths.totals !== undefined;
  const topDown = new Tree(paths.top_down, paths.weight);
  const bottomUp = new Tree(paths.bottom_up, paths.self_weight);

  /** @param {number} path */
  const zoom = (path) => {
    flame.zoom(path);
    tables["top-down"].reveal(path);
    remember("zoom", path < 0 ? "" : String(path));
  };
  /** @param {string} text */
  const highlight = (text) => {
    const found = text ? flame.tree.search(text) : undefined;
    flame.matches = found?.matches;
    flame.redraw();
    matched.textContent = found ? percent((100 * found.weight) / (flame.tree.whole || 1)) : "";
  };
  /** @param {string} text */
  const search = (text) => {
    highlight(text);
    for (const table of Object.values(tables)) table.search(text);
    remember("zone", text);
  };

  const flame = new FlameGraph(topDown, zoom);
  /** @type {Record<string, ReturnType<typeof treeTable>>} */
  const tables = {
    "top-down": treeTable(topDown, isDiff ? "total_change" : paths.weight, true, zoom),
    "bottom-up": treeTable(bottomUp, isDiff ? "self_change" : paths.self_weight, false, (path) => {
      tables["bottom-up"].reveal(path);
      highlight(bottomUp.names[bottomUp.ancestry(path)[1]]);
    }),
  };
  const matched = h("output", { title: "The matches' share of the whole" });
  const field = textField("search", "Search zones", search, matched);
  const tableArea = h("div", { class: "fill" });
  const tableTabs = tabs({ "top-down": "Top-down", "bottom-up": "Bottom-up" }, (key) => {
    fill(tableArea, tables[key].element);
    highlight(field.input.value);
    remember("table", key === "top-down" ? "" : key);
  });
  const figures = h("div", { class: "figures" }, headline(paths));
  const choices = widthChoices(paths);
  const widths = tabs(Object.fromEntries(choices), (column) => {
    flame.tree = column === paths.weight ? topDown : new Tree(paths.top_down, column);
    if (!isDiff) fill(figures, headline({ ...paths, weight: column }));
    highlight(field.input.value);
    remember("widths", column === paths.weight ? "" : column);
  });
  const levels = (paths.top_down.columns.depth ?? []).reduce((most, depth) => Math.max(most, depth), 0) + 2;
  // The tables get the room that a shallow graph leaves.
  flame.element.style.flexBasis = `${levels * levelHeight + 8}px`;
  const lower = h("div", { class: "lower column" }, h("div", { class: "bar row" }, tableTabs.element), tableArea);
  const element = h(
    "div",
    { class: "profile fill column" },
    h(
      "div",
      { class: "bar row" },
      figures,
      isDiff && h("div", { class: "scale row faint" }, "shrank", h("i"), "grew"),
      choices.length > 0 && widths.element,
      field.element,
    ),
    h(
      "div",
      { class: "notes" },
      paths.warnings.map((text) => h("p", { class: "warning" }, capitalised(text))),
      paths.notes.map((text) => hint(capitalised(text))),
    ),
    flame.element,
    splitter(lower),
    lower,
  );

  listenToKeys(element, { escape: () => zoom(-1), "/": () => field.input.select() });
  followLinks(() => {
    const path = Number(remembered("zoom") ?? -1);
    search((field.input.value = remembered("zone") ?? ""));
    if (choices.length > 0) widths.choose(remembered("widths"));
    tableTabs.choose(remembered("table"));
    zoom(path in topDown.names ? path : -1);
  });
  return element;
}
