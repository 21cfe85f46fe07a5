import { h } from "../base/dom.js";
import { capitalised, count, duration, percent } from "../base/format.js";
import { hint, linkTo, section } from "../base/widgets.js";
import { causeNames, diagnosisName } from "../data/explanations.js";
import { grouped } from "../data/ordered.js";
import { describeThread } from "../data/trace.js";
/** @import { Child } from "../base/dom.js" */
/** @import { Share, Step, Verdict } from "../data/explanations.js" */
/** @import { Trace } from "../data/trace.js" */

const mostRows = 500;

/** @param {string} words */
const faint = (words) => h("span", { class: "faint" }, words);
/** @param {Share[]} shares */
const sum = (shares) => shares.reduce((total, share) => total + share.dur, 0);

/** @param {string} cause */
export function causeLabel(cause, more = "") {
  return h(
    "span",
    { class: "mostly" },
    h("i", { class: "swatch", style: `background:var(--${cause})` }),
    causeNames[cause],
    more,
  );
}

/** @param {Verdict | undefined} verdict */
export function diagnosisSection({ diagnosis, detail, advice } = {}) {
  if (!diagnosis && !advice) return undefined;
  return section(
    "Diagnosis",
    diagnosis && h("p", { class: "diagnosis" }, diagnosisName(diagnosis)),
    detail && h("p", { class: "evidence" }, detail),
    advice && h("p", { class: "advice" }, capitalised(advice)),
  );
}

/**
 * The rows of `why`, under a bar of their causes.
 * @param {Share[]} shares
 * @param {Child} part What they explain, if that is not the selection itself.
 */
export function whySection(shares, part) {
  if (shares.length === 0) {
    const words = "This trace has too many long slices to explain them all in a page. The command explains this one.";
    return section("Why", hint(words));
  }
  const whole = sum(shares);
  /** @param {number} dur */
  const shareOf = (dur) => (whole === 0 ? 100 : (100 * dur) / whole);
  const causes = [...grouped(shares, (share) => share.cause)]
    .map(([cause, its]) => ({ cause, share: shareOf(sum(its)) }))
    .sort((a, b) => b.share - a.share);
  const bar = causes.map(({ cause, share }) => h("i", { style: `flex:${share};background:var(--${cause})` }));
  const legend = causes.map(({ cause, share }) => h("span", {}, causeLabel(cause), h("b", {}, percent(share))));
  const rows = shares.slice(0, mostRows).map(({ cause, dur, detail, other }) => {
    const link = { class: "quiet-link", title: "Show that thread", "data-target": `track:thread:${other}` };
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, causeLabel(cause)),
      h("td", { title: `${dur} ns` }, duration(dur)),
      h("td", { class: "faint" }, percent(shareOf(dur))),
      h("td", { class: "text" }, other < 0 ? detail : h("button", link, detail)),
    );
  });
  const rest = shares.slice(mostRows);
  return section(
    "Why",
    part && h("p", { class: "part faint" }, part),
    h("div", { class: "causes" }, bar),
    h("p", { class: "legend row" }, legend),
    h("table", { class: "why" }, h("tbody", {}, rows)),
    rest.length > 0 &&
      hint(`${count(rest.length, "smaller row")}, ${duration(sum(rest))} in all. The command lists them.`),
  );
}

/** @type {Record<string, string>} */
const linkWords = { waker: "woken by", lock: "lock held by", binder: "binder call to" };

/**
 * @param {Trace} trace
 * @param {Step[]} chain
 */
export function chainSection(trace, chain) {
  const steps = chain.map(({ utid, cause, dur, detail, unsure }, i) => {
    const how = i > 0 && faint(`${unsure ? "perhaps " : ""}${linkWords[chain[i - 1].link]} `);
    const who = h("div", {}, how, linkTo(`track:thread:${utid}`, describeThread(trace, utid)));
    return h("li", {}, who, h("div", {}, causeLabel(cause), h("b", {}, ` ${duration(dur)}`), faint(` ${detail}`)));
  });
  const pinAll = `pin:${chain.map(({ utid }) => `thread:${utid}`).join(",")}`;
  return section(
    "What held it up",
    h("button", { class: "button", "data-target": pinAll }, "Pin these threads"),
    h("ol", { class: "chain" }, steps),
  );
}
