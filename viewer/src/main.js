import { fill, h } from "./base/dom.js";
import { topBar } from "./base/shell.js";
import { startTheme } from "./base/theme.js";
import { json } from "./data/columns.js";
import { loadTrace } from "./data/trace.js";
import { flameKeys, profileView } from "./profile/profile_view.js";
import { TraceView } from "./trace_view.js";

/** @param {HTMLElement} root */
async function showPage(root) {
  const holds = document.querySelector('meta[name="zonetrace-holds"]')?.getAttribute("content");
  if (holds !== "trace") {
    return fill(
      root,
      topBar(document.title, flameKeys),
      h("main", { class: "fill" }, profileView(await json("paths.json"))),
    );
  }
  const hasPaths = document.querySelector('script[data-column="paths.json"]') !== null;
  const view = new TraceView(await loadTrace(await json("answers.json")), document.title, hasPaths);
  fill(root, view.elements);
  view.start();
}

startTheme();
const app = /** @type {HTMLElement} */ (document.getElementById("app"));
showPage(app).catch((error) => {
  fill(app, h("p", { class: "message", role: "alert" }, `This page cannot be shown: ${error.message}.`));
});
