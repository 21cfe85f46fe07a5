// What the page says of a trace is what the command line says.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { duration } from "../src/base/format.js";
import { settled, zonetrace } from "../tools/browser.js";
import {
  answer,
  cellsOf,
  coloursIn,
  colourOf,
  linkOf,
  phone,
  query,
  saved,
  sharedTrace,
  startOf,
  viewOf,
  visit,
  written,
} from "./support.js";

const whyRows = async (page) => {
  await page.locator(".why").waitFor();
  return (await cellsOf(page.locator(".why tr"))).map(([, dur, , detail]) => [dur, detail]);
};

/** Runs the command that the page offers beside a selection. It names the page itself. */
async function offeredAnswer(page, url) {
  const [, command, , ...flags] = (await page.locator(".command code").textContent()).split(" ");
  return answer(command, fileURLToPath(url), ...flags);
}

for (const [trace, options] of [[phone, {}], sharedTrace("android-benchmark.txt.gz")]) {
  const name = trace.replace(/.*\//, "");

  test(`${name}: it opens on the summary, and each finding leads to its place`, options, async (t) => {
    const url = written("view", trace);
    const page = await visit(t, url);
    const { overview, findings, processes, headline } = answer("summary", trace);
    assert.match(await page.locator(".trust").textContent(), new RegExp(`^Trust: ${overview[0].trust}`));
    assert.equal(await page.locator(".figure b").nth(1).textContent(), overview[0].events.toLocaleString("en-US"));
    assert.equal(await page.locator(".summary .user .name").first().textContent(), processes[0].name);
    assert.match(
      await page.locator('.group[data-key^="process:"]').first().textContent(),
      new RegExp(`${processes[0].pid} ·`),
    );

    const cards = page.locator('[aria-label="Findings"] .card');
    const said = await cards.allTextContents();
    assert.equal(said.length, findings.length);
    findings.forEach(({ cost, detail, advice }, i) =>
      assert.ok(said[i].includes(duration(cost)) && said[i].endsWith(detail + (advice ?? "")), said[i]),
    );
    assert.deepEqual(
      await page.locator(".headline p[data-topic]").allTextContents(),
      headline.map(({ detail }) => detail),
    );

    assert.notEqual(findings.length, 0);
    for (const [index, { ts, detail, command }] of findings.entries()) {
      await cards.nth(index).click();
      await page.locator(".details .evidence", { hasText: detail }).waitFor();
      const view = await viewOf(page);
      const at = ts - overview[0].first_ts;
      assert.ok(view.from <= at && at <= view.to, detail);
      if (!command.startsWith("zonetrace why")) continue;
      assert.deepEqual(
        await whyRows(page),
        (await offeredAnswer(page, url)).map(({ dur, detail }) => [dur, detail]),
      );
    }
  });

  test(`${name}: a click on a slice gives its causes, and draws its chain`, options, async (t) => {
    const [slice] = query(
      trace,
      "select * from slice where id in (select slice_id from why_chain where step = 2) and kind = 'thread' and depth = 0 order by dur desc limit 1",
    );
    const from = slice.ts - startOf(trace);
    const page = await visit(t, `${written("view", trace)}#view=${from},${from + slice.dur}&pin=thread:${slice.utid}`);
    const canvas = page.locator(".tracks");
    const accent = await colourOf(page, "accent");
    assert.equal((await coloursIn(canvas))[accent], undefined);

    await canvas.click({ position: { x: 400, y: 20 } });
    assert.deepEqual(
      await whyRows(page),
      answer("why", trace, "--slice", slice.id).map(({ dur, detail }) => [dur, detail]),
    );
    assert.equal(await page.locator(".details h2").textContent(), slice.name);
    const chain = answer("why", trace, "--slice", slice.id, "--chain");
    assert.deepEqual(
      await page.locator(".chain .link").allTextContents(),
      chain.map((step) => `${step.thread_name} (${step.tid})`),
    );
    await settled(page);
    assert.ok((await coloursIn(canvas))[accent] > 300);
  });

  test(`${name}: a dragged range says who used the CPUs, and has the flame graph of that time`, options, async (t) => {
    const page = await visit(t, written("view", trace));
    const box = await page.locator(".tracks").boundingBox();
    await page.mouse.move(box.x + box.width * 0.3, box.y + 100);
    await page.mouse.down();
    await page.mouse.move(box.x + box.width * 0.6, box.y + 100, { steps: 2 });
    await page.mouse.up();
    const [from, to] = (await linkOf(page)).get("select").match(/\d+/g);
    const range = ["--from", `+${from}ns`, "--to", `+${to}ns`];
    const { processes, overview } = answer("summary", trace, ...range);
    assert.ok(Math.abs(from / overview[0].dur - 0.3) < 0.01 && Math.abs(to / overview[0].dur - 0.6) < 0.01);
    const users = (await cellsOf(page.locator(".users .user"))).map(([who, dur]) => [who, dur]);
    assert.deepEqual(
      users.slice(0, 5),
      processes.slice(0, 5).map((row) => [`${row.name} ${row.pid ?? row.tid}`, row.cpu_dur]),
    );

    const [thread, zone] = answer("hotspots", trace, "--by-thread", ...range);
    for (const [level, row] of [thread, zone].entries()) {
      await page.locator(".flame-graph canvas").hover({ position: { x: 2, y: 28 + 19 * level } });
      assert.equal(await page.locator(".tooltip b").textContent(), row.name);
      assert.ok((await page.locator(".tooltip").textContent()).endsWith(`Total: ${duration(row.total)}`));
    }
  });

  test(`${name}: search steps through the slices that the command finds`, options, async (t) => {
    const page = await visit(t, written("view", trace));
    const ids = answer("slices", trace, "--name", "*doFrame*").map((row) => row.id);
    await page.keyboard.press("/");
    await page.keyboard.type("DOFRAME");
    for (const [key, index] of [
      ["Enter", 0],
      ["Enter", 1],
      ["Shift+Enter", 0],
      ["Shift+Enter", ids.length - 1],
    ]) {
      await page.keyboard.press(key);
      assert.equal(await page.getByLabel("Matches").textContent(), `${index + 1} of ${ids.length}`);
      assert.equal((await linkOf(page)).get("select"), `slice:${ids[index]}`);
    }
  });
}

test("the finding on missed frames selects the slowest of them", async (t) => {
  const page = await visit(t, written("view", phone));
  const colours = await page.locator(".summary .meter i").evaluateAll((all) => all.map((bar) => bar.style.background));
  assert.equal(new Set(colours).size, colours.length, "the busiest processes differ in colour");
  const [worst] = answer("frames", phone).sort((a, b) => b.dur - a.dur);
  await page.locator(".card", { hasText: "Missed frames" }).first().click();
  assert.deepEqual(
    await whyRows(page),
    answer("why", phone, "--slice", worst.slice_id).map(({ dur, detail }) => [dur, detail]),
  );
  assert.ok((await coloursIn(page.locator(".tracks")))[await colourOf(page, "slow")] > 3000);
});

test("durations are written as the command line writes them", () => {
  const lengths = [0, 999, 1000, 9994, 9995, 999_499, 999_500, 41_250_000, 7_420_000_000, 5_000_000_000_000];
  const events = lengths.map((n, tid) => ({ ph: "X", name: "a", pid: 1, tid, ts: 0, dur: n / 1000 }));
  const table = zonetrace("slices", saved("lengths.json", JSON.stringify(events)), "--columns", "dur");
  assert.deepEqual(
    table.trim().split(/\n\s*/).slice(1).sort(),
    lengths.map((n) => duration(n).replace("µ", "u")).sort(),
  );
});
