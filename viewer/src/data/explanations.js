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
  const [phrase, subject, share, step] = await Promise.all([
    texts("phrase.text"),
    columns("subject"),
    columns("share"),
    columns("step"),
  ]);
  return { phrase, share, step, sharesOf: rowsBySubject(subject.shares), stepsOf: rowsBySubject(subject.steps) };
});

/**
 * What zonetrace said of a subject. The subjects are the slices, and after them the intervals that findings point to.
 * @param {number} id
 */
export async function explanationOf(id) {
  const { phrase, share, step, sharesOf, stepsOf } = await tables();
  return {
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
