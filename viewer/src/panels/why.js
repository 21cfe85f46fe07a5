import { h } from "../base/dom.js";
import { count, duration, percent } from "../base/format.js";
import { hint, linkTo, section } from "../base/widgets.js";
import { causeNames } from "../data/explanations.js";
import { grouped } from "../data/ordered.js";
import { describeThread } from "../data/trace.js";
/** @import { Child } from "../base/dom.js" */
/** @import { Share, Step } from "../data/explanations.js" */
/** @import { Trace } from "../data/trace.js" */

const mostRows = 500;

/** @param {Share[]} shares */
const sum = (shares) => shares.reduce((total, share) => total + share.dur, 0);

/** @param {keyof typeof causeNames} cause */
export function causeLabel(cause, more = "") {
  return h("span", { class: "mostly" }, h("i", { style: `background:var(--${cause})` }), causeNames[cause], more);
}

/**
 * The rows of `why`, under a bar of their causes.
 * @param {Share[]} shares
 * @param {Child} part What they explain, if that is not the selection itself.
 */
export function whySection(shares, part) {
  if (shares.length === 0) {
    return section(
      "Why",
      hint("This trace has too many long slices to explain them all in a page. The command explains this one."),
    );
  }
  const whole = sum(shares);
  /** @param {number} dur */
  const shareOf = (dur) => (whole === 0 ? 100 : (100 * dur) / whole);
  const causes = [...grouped(shares, (share) => share.cause)].sort((a, b) => sum(b[1]) - sum(a[1]));
  const rows = shares
    .slice(0, mostRows)
    .map(({ cause, dur, detail, other }) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, causeLabel(cause)),
        h("td", { title: `${dur} ns` }, duration(dur)),
        h("td", { class: "faint" }, percent(shareOf(dur))),
        h(
          "td",
          { class: "text" },
          other < 0
            ? detail
            : h(
                "button",
                { class: "quiet-link", title: "Show that thread", "data-target": `track:thread:${other}` },
                detail,
              ),
        ),
      ),
    );
  return section(
    "Why",
    part && h("p", { class: "part faint" }, part),
    h(
      "div",
      { class: "causes" },
      causes.map(([cause, its]) => h("i", { style: `flex:${shareOf(sum(its))};background:var(--${cause})` })),
    ),
    h(
      "p",
      { class: "legend" },
      causes.map(([cause, its]) => h("span", {}, causeLabel(cause), h("b", {}, percent(shareOf(sum(its)))))),
    ),
    h("table", { class: "why" }, h("tbody", {}, rows)),
    shares.length > mostRows &&
      hint(
        `${count(shares.length - mostRows, "smaller row")}, ${duration(sum(shares.slice(mostRows)))} in all. The command lists them.`,
      ),
  );
}

/** @type {Record<string, string>} */
const linkWords = { waker: "woken by", lock: "lock held by", binder: "binder call to" };

/**
 * @param {Trace} trace
 * @param {Step[]} chain
 */
export function chainSection(trace, chain) {
  const steps = chain.map(({ utid, cause, dur, detail, unsure }, i) =>
    h(
      "li",
      {},
      h(
        "div",
        {},
        i > 0 && h("span", { class: "faint" }, `${unsure ? "perhaps " : ""}${linkWords[chain[i - 1].link]} `),
        linkTo(`track:thread:${utid}`, describeThread(trace, utid)),
      ),
      h("div", {}, causeLabel(cause), h("b", {}, ` ${duration(dur)}`), h("span", { class: "faint" }, ` ${detail}`)),
    ),
  );
  const pinAll = `pin:${chain.map(({ utid }) => `thread:${utid}`).join(",")}`;
  return section(
    "What held it up",
    h("button", { class: "button", "data-target": pinAll }, "Pin these threads"),
    h("ol", { class: "chain" }, steps),
  );
}
