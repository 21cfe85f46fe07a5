import { h } from "../base/dom.js";
import { capitalised, count, duration, percent, timestamp } from "../base/format.js";
import { hueOfRank } from "../base/theme.js";
import { facts, figure, fittedName, hint, meter, section } from "../base/widgets.js";
import { rowsOf } from "../data/columns.js";
import { diagnosisName } from "../data/explanations.js";
import { grouped } from "../data/ordered.js";
import { describeThread } from "../data/trace.js";
import { causeLabel } from "./why.js";
/** @import { Child } from "../base/dom.js" */
/** @import { Fact } from "../base/widgets.js" */
/** @import { Trace } from "../data/trace.js" */

/**
 * @param {string} target What it selects, as in a link.
 * @param {string} amount
 * @param {string} heading
 * @param {...Child} words
 */
function card(target, amount, heading, ...words) {
  const top = h("span", { class: "card-top row" }, fittedName(heading), h("b", {}, amount));
  return h("button", { class: "card faint", "data-target": target }, top, ...words);
}

/** @type {Record<string, string>} */
const findingNames = {
  long_wait: "Long wait for a CPU",
  main_thread_io: "Main thread blocked",
  cpu_saturation: "CPUs saturated",
};

/** @param {string} kind */
export function findingName(kind) {
  return findingNames[kind] ?? capitalised(kind.replaceAll("_", " "));
}

/** @param {Trace} trace */
function trust({ answers }) {
  const { overview, diagnostics, hints } = answers.tables;
  const good = overview.columns.trust[0] === "good";
  /** @param {number} harmful */
  const paragraphs = (harmful) =>
    rowsOf(diagnostics)
      .filter((row) => row.harmful === harmful)
      .map((row) => h("p", {}, `${capitalised(row.detail)}. ${row.advice ?? ""}`));
  const harms = paragraphs(1);
  const doubt = harms.length > 0 ? "Answers may be incomplete." : "Not all of the file was read.";
  const lesser = [
    ...answers.notes.map((note) => h("p", {}, `${capitalised(note)}.`)),
    ...paragraphs(0),
    ...rowsOf(hints).map((row) => h("p", {}, row.advice)),
  ];
  return h(
    "section",
    { class: `trust ${good ? "good" : "partial"}`, "aria-label": "Trust" },
    h("p", {}, h("b", {}, good ? "Trust: good. " : "Trust: partial. "), good ? "No sign of lost events." : doubt),
    harms,
    lesser.length > 0 && h("details", {}, h("summary", { class: "faint" }, count(lesser.length, "note")), lesser),
  );
}

/**
 * What `zonetrace summary` says, with links into the timeline.
 * @param {Trace} trace
 */
export function summaryPanel(trace) {
  const { tables } = trace.answers;
  const [overview] = rowsOf(tables.overview);
  /** @type {(value: number, singular: string) => HTMLElement} */
  const counted = (value, singular) => figure(count(value), count(value, singular).split(" ")[1]);
  const figures = [
    figure(duration(overview.dur), "long"),
    overview.events > 0
      ? counted(overview.events, "event")
      : overview.slices > 0
        ? counted(overview.slices, "slice")
        : counted(trace.sample.ts.length, "sample"),
    overview.busy === undefined
      ? counted(overview.threads, "thread")
      : figure(percent(overview.busy), `of ${count(overview.cpus, "CPU")}`),
  ];
  const noFindings =
    trace.sched.ts.length > 0
      ? "None of the known problems cost much here."
      : "None. Most findings need the scheduler's events, which this trace lacks.";
  const findings = rowsOf(tables.findings).map((row, id) =>
    card(
      `finding:${id}`,
      duration(row.cost),
      findingName(row.kind),
      row.diagnosis && h("span", { class: "diagnosis" }, diagnosisName(row.diagnosis)),
      h("span", { class: "evidence" }, row.detail),
      row.advice && h("span", { class: "advice" }, row.advice),
    ),
  );
  const headline = rowsOf(tables.headline).map(({ topic, detail }) => h("p", { "data-topic": topic }, detail));
  const subjects = [...grouped(rowsOf(tables.sections), (row) => row.subject)].map(([subject, rows]) =>
    section(
      subject,
      h(
        "div",
        { class: "headline" },
        rows.map(({ detail }) => h("p", {}, detail)),
      ),
    ),
  );
  const starts = trace.startup.rows.slice(0, 5).map((row, id) => {
    const length = row.dur === undefined ? "length unknown" : duration(row.dur);
    return card(`startup:${id}`, length, `${capitalised(row.type ?? "app")} start`, row.package);
  });
  const lengthOf = (/** @type {number} */ id) => trace.slice.end[id] - trace.slice.ts[id];
  const longestFirst = rowsOf(tables.slowest).sort((a, b) => lengthOf(b.slice_id) - lengthOf(a.slice_id));
  const slowest = longestFirst.map(({ slice_id: id, cause }) => {
    const owner = describeThread(trace, trace.threadOfSlice(id));
    const mostly = cause && cause !== "unknown" && causeLabel(cause, owner && ` · ${owner}`);
    return card(`slice:${id}`, duration(lengthOf(id)), trace.text(trace.slice.name[id]), mostly || owner);
  });

  const busiest = rowsOf(tables.processes).filter((row) => row.cpu_dur > 0);
  const processes = busiest.map(({ name: given, pid, tid, cpu_dur, share }) => {
    const own = pid ?? tid;
    const kind = pid === undefined ? "thread" : "process";
    const [ids, times] = [pid === undefined ? trace.thread.tid : trace.process.pid, trace[kind].cpu_dur];
    // The kernel reuses ids, so several rows may have this one.
    const id = ids.reduce(
      (best, each, row) => (each === own && times[row] > times[best] ? row : best),
      ids.indexOf(own),
    );
    const name = given || `${kind} ${own}`;
    const target = `track:${kind}:${id}`;
    return h(
      "button",
      { class: "user", title: `${name} (${own}): ${percent(share ?? 0)} of one CPU`, "data-target": target },
      fittedName(name),
      h("span", { class: "amount" }, duration(cpu_dur)),
      meter((100 * cpu_dur) / busiest[0].cpu_dur, `var(--name-${hueOfRank(trace.rank[kind][id])})`),
    );
  });

  const { slices, threads, processes: known } = overview;
  const recording = facts([
    ["from", timestamp(trace.origin, 0)],
    ["to", timestamp(trace.origin, overview.dur)],
    ["holds", `${count(slices, "slice")}, ${count(threads, "thread")}, ${count(known, "known process")}`],
    ...rowsOf(tables.metadata).map(({ name, value }) => /** @type {Fact} */ ([name.replaceAll("_", " "), value])),
  ]);

  return h(
    "aside",
    { class: "summary column", "aria-label": "Summary" },
    h("div", { class: "figures" }, figures),
    headline.length > 0 && section("What the user saw", h("div", { class: "headline" }, headline)),
    overview.trust !== "good" && trust(trace),
    section("Findings", findings, findings.length === 0 && hint(noFindings)),
    subjects,
    overview.trust === "good" && trust(trace),
    starts.length > 0 && section("App starts", starts),
    slowest.length > 0 && section("Slowest", slowest),
    processes.length > 0 && section("Busiest processes", processes),
    section("Recording", recording),
  );
}
