import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { settled } from "../tools/browser.js";
import { coloursIn, colourOf, example, linkOf, phone, saved, sharedTrace, viewOf, visit, written } from "./support.js";

const namesOf = (page, selector) => page.locator(`${selector} .name`).allTextContents();

test("keys, the wheel, a swipe and a drag move the view", async (t) => {
  const page = await visit(t, `${written("view", phone)}#view=100000000,200000000`);
  assert.match(await page.locator(".group-above").textContent(), /W, S zoom/);
  const box = await page.locator(".tracks").boundingBox();
  const [x, y] = [Math.round(box.x + box.width / 4), box.y + 100];
  await page.mouse.move(x, y);
  const holding = (key, action) => async () => {
    await page.keyboard.down(key);
    await action();
    await page.keyboard.up(key);
  };
  const drag = async () => {
    await page.mouse.down();
    await page.mouse.move(x + 90, y);
    await page.mouse.up();
  };
  const underPointer = ({ from, length }) => from + length / 4;
  const zoomed = (sign) => (a, b) =>
    Math.sign(b.length - a.length) === sign && Math.abs(underPointer(a) - underPointer(b)) < a.length / 200;
  const panned = (sign) => (a, b) => Math.sign(b.from - a.from) === sign && Math.abs(a.length - b.length) <= 1;
  let before = await viewOf(page);
  for (const [name, act, holds] of [
    ["W", () => page.keyboard.press("w"), zoomed(-1)],
    ["S", () => page.keyboard.press("s"), zoomed(1)],
    ["D", () => page.keyboard.press("d"), panned(1)],
    ["A", () => page.keyboard.press("a"), panned(-1)],
    ["a pinch", holding("Control", () => page.mouse.wheel(0, -20)), zoomed(-1)],
    ["a swipe", () => page.mouse.wheel(60, 4), panned(1)],
    ["a drag with Shift", holding("Shift", drag), panned(-1)],
  ]) {
    await act();
    const now = await viewOf(page);
    assert.ok(holds(before, now), `${name}: ${JSON.stringify([before, now])}`);
    before = now;
  }
  await page.mouse.wheel(0, 120);
  assert.equal((await linkOf(page)).get("scroll"), "120");
  await page.keyboard.press("0");
  assert.equal((await linkOf(page)).get("view"), null);
  await page.keyboard.press("?");
  assert.match(await page.getByRole("dialog").innerText(), /Zoom in and out/);
});

test("a link restores the view, the selection, the filter and the pins", async (t) => {
  const page = await visit(t, written("view", phone));
  assert.deepEqual((await namesOf(page, ".group")).slice(0, 5), [
    "Frames",
    "Efficiency cores",
    "Performance cores",
    "Prime cores",
    "com.example.pix",
  ]);
  await page.locator('[aria-label="Slowest"] .card').first().click();
  await page.locator(".why").waitFor();
  await page.getByLabel("Pin CPU 4").dispatchEvent("click");
  await page.getByLabel("Filter tracks").fill("renderthread, 3342");
  await linkOf(page);
  assert.deepEqual(await namesOf(page, ".scrolling .track"), ["RenderThread", "binder:3310_2"]);
  assert.deepEqual(await namesOf(page, ".pinned .track"), ["CPU 4"]);

  const shown = async () => [await page.locator(".stage").innerText(), await coloursIn(page.locator(".tracks"))];
  const [link, before] = [page.url(), await shown()];
  await page.goto("about:blank");
  await page.goto(link);
  await page.locator(".why").waitFor();
  await settled(page);
  assert.deepEqual(await shown(), before);
});

test("what a pan reuses of a crowded view is what a fresh page draws", async (t) => {
  const page = await visit(t, `${written("view", phone)}#view=0,800000000&filter=8123`);
  const canvas = page.locator(".tracks");
  const { width } = await canvas.boundingBox();
  const from = Math.round((800e6 / width) * 37);
  const link = `${page.url().split("#")[0]}#view=${from},${from + 800e6}&filter=8123`;
  const picture = () => settled(page).then(() => canvas.evaluate((element) => element.toDataURL()));
  const first = await picture();
  await page.goto(link);
  const panned = await picture();
  await page.goto("about:blank");
  await page.goto(link);
  await canvas.waitFor();
  assert.ok(panned !== first && panned === (await picture()));
  await page.getByLabel("Search slices").fill("no such slice");
  const dimmed = await picture();
  await page.goto("about:blank");
  await page.goto(`${link}&search=no such slice`);
  await canvas.waitFor();
  assert.ok(dimmed !== panned && dimmed === (await picture()));
});

test("a link that names nothing shows the whole trace", async (t) => {
  const page = await visit(
    t,
    `${written("view", example)}#view=x,9&select=slice:99999&pin=thread:-4,%25&scroll=y&tab=z&open=,`,
  );
  assert.ok(await page.locator(".details").isHidden());
  assert.equal((await linkOf(page)).get("view"), null);
  assert.ok((await namesOf(page, ".track")).includes("RenderThread"));
  await page.evaluate(() => (location.hash = "select=range:1e15,2e15"));
  assert.equal((await linkOf(page)).get("select"), null);
});

test("a track that is partly scrolled away keeps its name, and its process's, in sight", async (t) => {
  const page = await visit(t, `${written("view", phone)}#filter=8123&scroll=80`, {
    viewport: { width: 1400, height: 300 },
  });
  assert.deepEqual(await namesOf(page, ".group-above"), ["com.example.pix"]);
  const [track, name, area] = await Promise.all(
    [".track", ".track .name", ".tracks"].map((selector) => page.locator(selector).first().boundingBox()),
  );
  assert.ok(track.y < area.y - 20 && name.y >= area.y, JSON.stringify([track, name, area]));
});

test("a trace with nothing to draw says so", async (t) => {
  const page = await visit(t, written("view", saved("plain.txt", "t-1 [000] d..2 1.000000: own_event: n=1\n")));
  assert.match(await page.locator(".nothing").innerText(), /no scheduling[^]*zonetrace events \S+\.html/);
  assert.match(await page.getByLabel("Findings").innerText(), /need the scheduler's events/);
});

test("lost events are hatched, and the summary says so", async (t) => {
  const line = (ms, prev, next) =>
    `t-${prev} [000] d..2 1.0${ms}000: sched_switch: prev_comm=t prev_pid=${prev} prev_prio=120 prev_state=S ==> next_comm=t next_pid=${next} next_prio=120\n`;
  const trace = saved(
    "lossy.txt",
    `${line(10, 1, 2) + line(20, 2, 3)}CPU:0 [LOST 60 EVENTS]\n${line(30, 4, 5)}${line(40, 5, 6)}`,
  );
  const page = await visit(t, `${written("view", trace)}#pin=cpu:0`);
  assert.match(await page.locator(".trust").textContent(), /partial.*60 events/);
  const canvas = page.locator(".tracks");
  const { width } = await canvas.boundingBox();
  const shades = async (share) => Object.keys(await coloursIn(canvas, [Math.round(width * share), 10, 12, 1])).length;
  assert.deepEqual([await shades(0.2), await shades(0.55), await shades(0.9)], [1, 2, 1]);
  await canvas.hover({ position: { x: width * 0.55, y: 10 } });
  assert.equal(await page.locator(".tooltip b").textContent(), "Not recorded");
});

test("a frame whose end was lost is neither on time nor missed", async (t) => {
  const marker = (ms, text) => `app-5 (5) [000] ...1 1.${ms}000: tracing_mark_write: ${text}\n`;
  const begin = (ms) => marker(ms, "B|5|Choreographer#doFrame");
  const trace = saved(
    "lost-frame.txt",
    `${begin(100) + marker(110, "E|5") + begin(120)}CPU:0 [LOST 60 EVENTS]\n${begin(290) + marker(300, "E|5")}`,
  );
  const page = await visit(t, `${written("view", trace)}#pin=frames:5`);
  const canvas = page.locator(".tracks");
  const { width } = await canvas.boundingBox();
  const good = await colourOf(page, "good");
  const isGood = async (share) => good in (await coloursIn(canvas, [Math.round(width * share), 10, 12, 1]));
  assert.deepEqual([await isGood(0.01), await isGood(0.5), await isGood(0.98)], [true, false, true]);
  await canvas.hover({ position: { x: width * 0.1, y: 10 } });
  assert.match(await page.locator(".tooltip").textContent(), /unknown length/);
});

test("it follows the system's theme, and has a pixel for each of a dense screen's", async (t) => {
  const page = await visit(t, written("view", example), { colorScheme: "dark", deviceScaleFactor: 2 });
  const canvas = page.locator(".tracks");
  assert.equal(await canvas.evaluate((element) => element.width / element.clientWidth), 2);
  const commonest = async () =>
    Object.entries(await coloursIn(canvas, [0, 0, 400, 1200])).sort((a, b) => b[1] - a[1])[0][0];
  const dark = await colourOf(page, "surface");
  assert.deepEqual([await commonest(), dark < "#3"], [dark, true]);
  await page.getByLabel("Switch between light and dark").click();
  await settled(page);
  assert.equal(await commonest(), "#ffffff");
});

test("a program's own trace, on a clock that no JavaScript number holds, keeps its times", async (t) => {
  const events =
    '[{"ph":"X","name":"step","pid":1,"tid":1,"ts":1700000000000000.001,"dur":2,"args":{"level":3}},{"ph":"C","name":"heap","pid":1,"ts":1700000000000001,"args":{"value":-1.5}}]';
  const page = await visit(t, `${written("view", saved("own.json", events))}#select=slice:0`);
  await page.locator(".why").waitFor();
  assert.match(await page.locator(".details").innerText(), /1700000000\.000000001[^]*"level":3/);
  await page.evaluate(() => (location.hash = "select=counter:0"));
  await page.locator(".details dd", { hasText: /^-1\.5$/ }).waitFor();
});

test("it works in a notebook's frame, which has no address", async (t) => {
  const html = readFileSync(fileURLToPath(written("view", example)), "utf8")
    .replaceAll("&", "&amp;")
    .replaceAll('"', "&quot;");
  const notebook = saved(
    "notebook.html",
    `<meta charset="utf-8"><iframe sandbox="allow-scripts" width="1100" height="700" srcdoc="${html}"></iframe>`,
  );
  const frame = (await visit(t, pathToFileURL(notebook).href)).frameLocator("iframe");
  await frame.locator(".card").first().click();
  assert.match(await frame.locator(".command").textContent(), /^zonetrace \w+ FILE/);
});

for (const name of ["perf-script-stacks.txt", "chrome-android-samples.json", "atrace-markers-only.txt"]) {
  const [trace, options] = sharedTrace(name);
  test(`${name}: a trace without scheduling has tracks, and a flame graph for a range`, options, async (t) => {
    const page = await visit(t, `${written("view", trace)}#tab=timeline&select=range:0,1e15`);
    await page.locator(".flame-graph canvas").waitFor();
    assert.ok((await page.locator(".track").count()) > 0);
  });
}
