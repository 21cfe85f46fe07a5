import { h, iconButton } from "../base/dom.js";
import { count } from "../base/format.js";
import { remember } from "../base/link.js";
import { textField } from "../base/widgets.js";
import { firstAbove } from "../data/ordered.js";
import { Spans } from "./spans.js";
/** @import { Timeline } from "./timeline.js" */

/**
 * The field that finds slices by a part of their name, in any letter case.
 * @param {Timeline} timeline
 * @param {(slice: number) => void} show
 */
export function searchField(timeline, show) {
  const { slice, text } = timeline.trace;
  const position = h("output", { "aria-label": "Matches" });

  /** @param {string} typed */
  const find = (typed) => {
    const wanted = typed.trim().toLowerCase();
    const unseen = 2;
    const matches = new Uint8Array(slice.name.reduce((most, name) => Math.max(most, name), 0) + 1).fill(unseen);
    const ids = [];
    for (let id = 0; wanted && id < slice.name.length; id++) {
      const name = slice.name[id];
      if (matches[name] === unseen) matches[name] = Number(text(name).toLowerCase().includes(wanted));
      if (matches[name]) ids.push(id);
    }
    timeline.matchingNames = wanted ? matches : undefined;
    timeline.matches = wanted ? new Spans(ids, { ts: slice.ts, end: slice.ts }) : undefined;
    position.textContent = wanted ? (ids.length > 0 ? count(ids.length) : "none") : "";
    field.element.classList.toggle("filled", wanted !== "");
    remember("search", typed);
    timeline.redraw();
  };

  /** @param {1 | -1} direction From the selected match, or else from the edge of the view. */
  const step = (direction) => {
    const { matches, item, view } = timeline;
    if (!matches || matches.ids.length === 0) return;
    const current = item?.kind === "slice" ? matches.ids.indexOf(item.id) : -1;
    const fromEdge = direction > 0 ? firstAbove(matches.from, view.from - 0.5) : firstAbove(matches.from, view.to) - 1;
    const index = ((current < 0 ? fromEdge : current + direction) + matches.ids.length) % matches.ids.length;
    position.textContent = `${count(index + 1)} of ${count(matches.ids.length)}`;
    show(matches.ids[index]);
  };

  const field = textField(
    "search",
    "Search slices",
    find,
    position,
    iconButton("up", "Previous match (Shift+Enter)", () => step(-1)),
    iconButton("down", "Next match (Enter)", () => step(1)),
  );
  field.input.addEventListener("keydown", (event) => event.key === "Enter" && step(event.shiftKey ? -1 : 1));
  return { ...field, find, step };
}
