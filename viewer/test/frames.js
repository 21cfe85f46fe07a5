// The page leads with the frames that the user saw drop.

import assert from "node:assert/strict";
import { test } from "node:test";

import { diagnosisName } from "../src/data/explanations.js";
import { answer, coloursIn, colourOf, example, query, saved, sharedTrace, visit, written } from "./support.js";

const verdictIn = async (page) => {
  await page.locator('[aria-label="Diagnosis"]').waitFor();
  return page.locator('[aria-label="Diagnosis"] p').allTextContents();
};
const verdictOf = ({ diagnosis, detail, advice }) => [diagnosisName(diagnosis), detail, advice];
const frameTracksIn = (page) => page.locator('[data-key^="frames:"]').allTextContents();

test("a frame, a slice and a start each show their diagnosis, evidence and advice", async (t) => {
  const [frame] = query(example, "select * from frame where missed");
  const [slice] = query(example, `select * from why_diagnosis where slice_id = ${frame.slice_id}`);
  const [start] = answer("startups", example);
  const page = await visit(t, written("view", example));
  for (const [target, row] of [
    [`frame:${frame.id}`, frame],
    [`slice:${frame.slice_id}`, slice],
    ["startup:0", start],
  ]) {
    await page.goto("about:blank");
    await page.goto(`${written("view", example)}#select=${target}`);
    assert.deepEqual(await verdictIn(page), verdictOf(row), target);
  }
});

test("a program's zone called frame has a track, and a slow one is not called dropped", async (t) => {
  const events = [0, 1, 2, 3].map((n) => ({
    ph: "X",
    name: "frame",
    pid: 1,
    tid: 1,
    ts: n * 50_000,
    dur: n === 2 ? 40_000 : 5000,
  }));
  const page = await visit(t, `${written("view", saved("zones.json", JSON.stringify(events)))}#select=frame:2`);
  assert.match((await frameTracksIn(page)).join("|"), /^[^|]*1 slow$/);
  assert.equal(await page.locator(".details h2").textContent(), "Slow frame 2");
  const colours = await coloursIn(page.locator(".tracks"));
  assert.ok(colours[await colourOf(page, "slow")] > 500 && !((await colourOf(page, "missed")) in colours));
});

const [launcher, needsLauncher] = sharedTrace("phone/systrace-xiaomi-launcher.html.gz");

test("the launcher's drops come first, apart from its slow frames that nobody saw", needsLauncher, async (t) => {
  const page = await visit(t, written("view", launcher));
  const tracks = await frameTracksIn(page);
  assert.match(tracks[0], /com\.miui\.home.*4 dropped$/);
  assert.match(tracks.join(), /wallpaper/, "it draws by itself");
  assert.doesNotMatch(tracks.join(), /huxiu|smarthome/, "their callbacks drew nothing");

  await page.locator('[aria-label="Findings"] .card').first().click();
  assert.deepEqual(await verdictIn(page), verdictOf(answer("summary", launcher).findings[0]));
  assert.match(await page.locator(".details .facts").textContent(), /No new picture for 1 refresh/);
  const colours = await coloursIn(page.locator(".tracks"));
  for (const role of ["missed", "unseen"]) assert.ok(colours[await colourOf(page, role)] > 300, role);
});
