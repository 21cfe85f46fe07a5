import { capitalised } from "../base/format.js";
import { columns, texts } from "./columns.js";
import { lazy } from "./ordered.js";

/** @type {Record<string, string>} */
export const causeNames = {
  running: "Running",
  waiting_for_cpu: "Waiting for a CPU",
  sleeping: "Sleeping",
  io: "Waiting for I/O",
  blocked: "Blocked",
  unknown: "Unknown",
};

/** @type {Record<string, string>} Those that are not spelt as they are in the tables. */
const diagnosisNames = { cpu_contention: "CPU contention", gc: "Garbage collection", jit: "JIT", gpu: "GPU" };

/** @param {string} diagnosis */
export function diagnosisName(diagnosis) {
  return diagnosisNames[diagnosis] ?? capitalised(diagnosis.replaceAll("_", " "));
}

/** @typedef {{diagnosis?: string, detail?: string, advice?: string}} Verdict As in a row of `frame` or `finding`. */
/** @typedef {Awaited<ReturnType<typeof explanationOf>>} Explanation */
/** @typedef {Explanation["shares"][0]} Share A row of `why`. */
/** @typedef {Explanation["chain"][0]} Step A row of `why --chain`. `from` and `to` are of the one wait that is drawn. */

/** @param {Int32Array} counts Of each subject's rows, which follow those of the one before. */
function rowsBySubject(counts) {
  const first = new Int32Array(counts.length + 1);
  for (let i = 0; i < counts.length; i++) first[i + 1] = first[i] + counts[i];
  return (/** @type {number} */ id) => Array.from({ length: counts[id] }, (_, i) => first[id] + i);
}

const tables = lazy(async () => {
  const [phrase, subject, share, step, verdict] = await Promise.all([
    texts("phrase.text"),
    columns("subject"),
    columns("share"),
    columns("step"),
    columns("verdict"),
  ]);
  const [sharesOf, stepsOf] = [subject.shares, subject.steps].map(rowsBySubject);
  return { phrase, share, step, verdict, sharesOf, stepsOf };
});

/**
 * What zonetrace said of a subject. The subjects are the slices, and after them the intervals of findings and frames.
 * @param {number} id
 */
export async function explanationOf(id) {
  const { phrase, share, step, verdict, sharesOf, stepsOf } = await tables();
  const at = verdict.subject.indexOf(id);
  const [diagnosis, detail, advice] = [verdict.diagnosis, verdict.detail, verdict.advice].map((column) =>
    at < 0 ? undefined : phrase(column[at]),
  );
  return {
    verdict: { diagnosis, detail, advice },
    shares: sharesOf(id).map((row) => ({
      cause: phrase(share.cause[row]),
      detail: phrase(share.detail[row]),
      dur: share.dur[row],
      other: share.other[row],
    })),
    chain: stepsOf(id).map((row) => ({
      utid: step.utid[row],
      cause: phrase(step.cause[row]),
      detail: phrase(step.detail[row]),
      dur: step.dur[row],
      from: step.from[row],
      to: step.from[row] + step.length[row],
      link: phrase(step.link[row]),
      unsure: step.unsure[row] !== 0,
    })),
  };
}
