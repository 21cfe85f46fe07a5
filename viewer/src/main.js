import { fill, h } from "./base/dom.js";
import { topBar } from "./base/shell.js";
import { startTheme } from "./base/theme.js";
import { json } from "./data/columns.js";
import { loadTrace } from "./data/trace.js";
import { flameKeys, profileView } from "./profile/profile_view.js";
import { showTrace } from "./trace_view.js";

const app = /** @type {HTMLElement} */ (document.getElementById("app"));

async function showPage() {
  const holds = document.querySelector('meta[name="zonetrace-holds"]')?.getAttribute("content");
  if (holds === "trace") return showTrace(app, await loadTrace(await json("answers.json")));
  fill(app, topBar(flameKeys), h("main", { class: "fill" }, profileView(await json("paths.json"))));
}

startTheme();
showPage().catch((error) => {
  fill(app, h("p", { class: "message", role: "alert" }, `This page cannot be shown: ${error.message}.`));
});
