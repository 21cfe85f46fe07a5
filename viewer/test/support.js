import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { launchChromium, root, scratchFolder, settled, zonetrace } from "../tools/browser.js";
import { simulatedPhone } from "../tools/simulated_phone.js";

const folder = scratchFolder();
const browser = await launchChromium();
after(() => browser.close());

export function saved(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

export const example = join(root, "examples/music-player.txt");
export const phone = saved("phone.txt", simulatedPhone(6000));

/** A recording from a real device, and the options that skip its test where it is missing. */
export function sharedTrace(name) {
  const path = join(process.env.ZONETRACE_SHARED_DIR ?? join(root, "../shared"), "traces", name);
  return [path, { skip: !existsSync(path) && `${path} is missing` }];
}

export const answer = (...words) => JSON.parse(zonetrace(...words, "--format", "json"));
export const query = (trace, sql) => answer("query", trace, sql);
export const startOf = (trace) => answer("summary", trace).overview[0].first_ts;

const pages = new Map();
/** The address of the page that this command writes. */
export function written(...words) {
  const key = JSON.stringify(words);
  if (!pages.has(key)) {
    const path = join(folder, `${pages.size}-${basename(words[1])}.html`);
    zonetrace(...words, "-o", path);
    pages.set(key, pathToFileURL(path).href);
  }
  return pages.get(key);
}

const viewport = { width: 1400, height: 900 };
// A new window costs more than most tests do, so those that need no options of their own share one.
const sharedWindow = await browser.newPage({ viewport });

/** Opens a page for one test, which fails if the page logs anything, throws or makes a request. */
export async function visit(t, url, options) {
  const page = options ? await browser.newPage({ viewport, ...options }) : sharedWindow;
  const complaints = [];
  const listeners = Object.entries({
    pageerror: (error) => complaints.push(error.stack),
    // The hint is about the tests' own reading of pixels.
    console: (message) => message.text().includes("willReadFrequently") || complaints.push(message.text()),
    request: (request) => request.url() === url.split("#")[0] || complaints.push(request.url()),
  });
  for (const [event, listener] of listeners) page.on(event, listener);
  t.after(async () => {
    await (options ? page.close() : page.goto("about:blank"));
    for (const [event, listener] of listeners) page.off(event, listener);
    assert.deepEqual(complaints, []);
  });
  await page.goto(url);
  await page.locator(".top-bar, iframe").waitFor();
  await settled(page);
  return page;
}

/** What the page's link says now. */
export async function linkOf(page) {
  await settled(page);
  await page.getByLabel("Copy a link to this view").dispatchEvent("click");
  return new URLSearchParams(await page.evaluate(() => location.hash.slice(1)));
}

export async function viewOf(page) {
  const [from, to] = (await linkOf(page)).get("view").split(",").map(Number);
  return { from, to, length: to - from };
}

/** The words of each cell of each row; the exact figure where a cell shows a rounded one. */
export const cellsOf = (rows) =>
  rows.evaluateAll((all) =>
    all.map((row) =>
      [...row.children].map((cell) => (cell.title.endsWith(" ns") ? parseInt(cell.title) : cell.textContent)),
    ),
  );

/** The colours of a box of the timeline, and how many pixels have each. */
export const coloursIn = (canvas, box) =>
  canvas.evaluate(
    (element, [x, y, width, height]) => {
      const { data } = element.getContext("2d").getImageData(x, y, width || element.width, height || element.height);
      const counts = {};
      for (const pixel of new Uint32Array(data.buffer)) counts[pixel] = (counts[pixel] ?? 0) + 1;
      const hex = (pixel) =>
        `#${[0, 8, 16].map((shift) => ((pixel >> shift) & 255).toString(16).padStart(2, "0")).join("")}`;
      return Object.fromEntries(Object.entries(counts).map(([pixel, count]) => [hex(pixel), count]));
    },
    box ?? [0, 0, 0, 0],
  );

export const colourOf = (page, role) =>
  page.evaluate((name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim(), role);
