// Measures a page's size, its time to open and its time to redraw, in headless Chromium.
// usage: npm run bench [-- TRACE]   TRACE is plain text of a million events or more; by default a simulated one.

import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { launchChromium, scratchFolder, zonetrace } from "./browser.js";
import { simulatedPhone } from "./simulated_phone.js";
/** @import { Browser } from "playwright-core" */

const events = 1_000_000;
const rounds = 3;
/** How much of the trace is in view. At first nearly all is, with just room to pan. */
const zooms = [0.9, 0.1, 1e-2, 1e-3, 1e-4, 1e-6];
const folder = scratchFolder();

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * @param {Buffer} text
 * @param {number} lines
 */
function pageOfFirst(text, lines) {
  let end = 0;
  for (let left = lines; left > 0; end = text.indexOf("\n", end) + 1) {
    if (text.indexOf("\n", end) < 0) throw new Error(`the trace has fewer than ${lines} lines`);
    if (text[end] !== "#".charCodeAt(0)) left--;
  }
  const [trace, html] = [join(folder, `${lines}.txt`), join(folder, `${lines}.html`)];
  writeFileSync(trace, text.subarray(0, end));
  const started = performance.now();
  zonetrace("view", trace, "-o", html);
  const written = performance.now() - started;
  const { dur } = JSON.parse(zonetrace("summary", trace, "--format", "json")).overview[0];
  return { url: pathToFileURL(html).href, share: statSync(html).size / end, bytes: statSync(html).size, written, dur };
}

/** Runs in the page. A canvas only records what it is told, so a pixel is read back to make it draw. */
function timeFrames() {
  const request = window.requestAnimationFrame;
  window.requestAnimationFrame = (callback) =>
    request((now) => {
      const start = performance.now();
      callback(now);
      const canvases = /** @type {HTMLCanvasElement[]} */ ([...document.querySelectorAll(".timeline canvas")]);
      for (const canvas of canvases) canvas.getContext("2d")?.getImageData(0, 0, 1, 1);
      if (document.querySelector(".label")?.clientHeight) performance.measure("drawn", { start });
    });
}

/**
 * @param {Browser} browser
 * @param {string} url
 */
async function open(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  await page.addInitScript(timeFrames);
  await page.goto(url);
  const drawn = await page.waitForFunction(
    () => performance.getEntriesByName("drawn").map((entry) => entry.startTime + entry.duration)[0],
    undefined,
    { polling: 100 },
  );
  return { page, opening: await drawn.jsonValue() };
}

/**
 * The median time of a redraw at each zoom, at whichever of two heights in the list of tracks is slower.
 * @param {Browser} browser
 * @param {{url: string, dur: number}} made
 */
async function redraws(browser, { url, dur }) {
  const { page } = await open(browser, url);
  const medians = [];
  for (const zoom of zooms) {
    const times = [];
    for (const scroll of [0, 700]) {
      const from = Math.round(dur * (1 - zoom) * 0.05);
      times.push(median(await page.evaluate(pan, `#view=${from},${from + Math.round(dur * zoom)}&scroll=${scroll}`)));
    }
    medians.push(Math.max(...times));
  }
  await page.close();
  return medians;
}

/** @param {string} link Runs in the page. */
async function pan(link) {
  const nextFrame = () =>
    new Promise((done) =>
      new PerformanceObserver((list, observer) => done((observer.disconnect(), list.getEntries()[0].duration))).observe(
        { type: "measure" },
      ),
    );
  location.hash = link;
  await nextFrame();
  const times = [];
  for (let step = 0; step < 21; step++) {
    document
      .querySelector(".tracks")
      ?.dispatchEvent(new WheelEvent("wheel", { deltaX: 7, bubbles: true, cancelable: true }));
    times.push(Number(await nextFrame()));
  }
  return times;
}

/** @type {(name: string, figure: number, target: number, detail: string) => void} */
function report(name, figure, target, detail) {
  if (figure > target) process.exitCode = 1;
  console.log(
    `${name.padEnd(34)}${figure.toFixed(2).padStart(7)}  ${`${figure > target ? "MISSES" : "within"} ${target}`.padEnd(13)}${detail}`,
  );
}

const text = process.argv[2] ? readFileSync(process.argv[2]) : Buffer.from(simulatedPhone(events));
const [large, small] = [pageOfFirst(text, events), pageOfFirst(text, events / 10)];
const browser = await launchChromium();
const [smallTimes, largeTimes] = [await redraws(browser, small), await redraws(browser, large)];
const openings = [];
for (let round = 0; round < rounds; round++) {
  const { page, opening } = await open(browser, large.url);
  openings.push(opening / 1000);
  await page.close();
}
await browser.close();

/** @param {number[]} values */
const listed = (values) => values.map((value) => value.toFixed(1)).join(" ");
report(
  "page size / text",
  large.share,
  0.25,
  `${(large.bytes / 1e6).toFixed(1)} MB, written in ${(large.written / 1000).toFixed(1)} s`,
);
report("opening to a drawn timeline, s", median(openings), 2, listed(openings));
report("redraw at the slowest zoom, ms", Math.max(...largeTimes), 16, `by zoom: ${listed(largeTimes)}`);
report(
  "the same / that of a tenth",
  Math.max(...largeTimes) / Math.max(...smallTimes),
  2,
  `by zoom: ${listed(smallTimes)}`,
);
