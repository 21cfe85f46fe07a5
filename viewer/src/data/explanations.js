import { columns, texts } from "./columns.js";

/** @typedef {"running" | "waiting_for_cpu" | "sleeping" | "io" | "blocked" | "unknown"} Cause */

/** @type {Record<Cause, string>} */
export const causeNames = {
  running: "Running",
  waiting_for_cpu: "Waiting for a CPU",
  sleeping: "Sleeping",
  io: "Waiting for I/O",
  blocked: "Blocked",
  unknown: "Unknown",
};

/**
 * A row of `why`.
 * @typedef {{cause: Cause, detail: string, dur: number, other: number}} Share
 */
/**
 * A row of `why --chain`. `from` and `to` are those of the one wait that is drawn.
 * @typedef {{utid: number, cause: Cause, detail: string, dur: number, from: number, to: number, link: string, unsure: boolean}} Step
 */
/** @typedef {{shares: Share[], chain: Step[]}} Explanation */

/** @param {ArrayLike<number>} counts */
function starts(counts) {
  const sums = new Int32Array(counts.length + 1);
  for (let i = 0; i < counts.length; i++) sums[i + 1] = sums[i] + counts[i];
  return sums;
}

/**
 * Gives a function that looks up what zonetrace said of a subject. The subjects are the slices, and after them
 * the intervals that findings point to.
 */
export async function loadExplanations() {
  const [phrase, subject, share, step] = await Promise.all([
    texts("phrase.text"),
    columns("subject"),
    columns("share"),
    columns("step"),
  ]);
  const firstShare = starts(subject.shares);
  const firstStep = starts(subject.steps);
  /**
   * @param {Int32Array} first
   * @param {number} id
   */
  const rows = (first, id) => Array.from({ length: first[id + 1] - first[id] }, (_, i) => first[id] + i);
  /** @param {number} id */
  const causeOf = (id) => /** @type {Cause} */ (phrase(id));

  /** @type {(id: number) => Explanation} */
  return (id) => ({
    shares: rows(firstShare, id).map((row) => ({
      cause: causeOf(share.cause[row]),
      detail: phrase(share.detail[row]),
      dur: share.dur[row],
      other: share.other[row],
    })),
    chain: rows(firstStep, id).map((row) => ({
      utid: step.utid[row],
      cause: causeOf(step.cause[row]),
      detail: phrase(step.detail[row]),
      dur: step.dur[row],
      from: step.from[row],
      to: step.from[row] + step.length[row],
      link: phrase(step.link[row]),
      unsure: step.unsure[row] !== 0,
    })),
  });
}
