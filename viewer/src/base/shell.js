import { h, icon, iconButton, isForOthers } from "./dom.js";
import { currentLink, hasAddress } from "./link.js";
import { toggleTheme } from "./theme.js";
import { copyButton, facts, section } from "./widgets.js";
/** @import { Child } from "./dom.js" */

/** @typedef {Record<string, [keys: string | Node, effect: string][]>} KeyList By heading. A node stands for itself. */

/** @param {KeyList} keyList */
function helpDialog(keyList) {
  /** @param {string | Node} keys */
  const caps = (keys) => (typeof keys === "string" ? keys.split(", ").map((key) => h("kbd", {}, key)) : keys);
  const lists = Object.entries(keyList).map(([heading, rows]) =>
    section(heading, facts(rows.map(([keys, effect]) => [caps(keys), effect]))),
  );
  const close = () => dialog.close();
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-label": "Keys", onclick: (event) => event.target === dialog && close() },
    h("header", { class: "row" }, h("h2", {}, "Keys, mouse and colours"), iconButton("close", "Close the keys", close)),
    h("div", { class: "key-lists" }, lists),
  );
  window.addEventListener("keydown", (event) => {
    if (event.key !== "?") return;
    if (dialog.open) close();
    else if (!isForOthers(event)) dialog.showModal();
  });
  return dialog;
}

/**
 * The bar at the top of every page.
 * @param {KeyList} keyList
 * @param {...Child} controls
 */
export function topBar(keyList, ...controls) {
  const help = helpDialog(keyList);
  return h(
    "header",
    { class: "top-bar row" },
    h("span", { class: "brand row" }, icon("logo"), "zonetrace"),
    h("h1", { class: "faint", title: document.title }, document.title),
    ...controls,
    hasAddress && copyButton("link", "Copy a link to this view", currentLink),
    iconButton("theme", "Switch between light and dark", toggleTheme),
    iconButton("help", "List the keys (?)", () => help.showModal()),
    help,
  );
}
