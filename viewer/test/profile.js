import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { bytes, duration } from "../src/base/format.js";
import { root, settled } from "../tools/browser.js";
import { answer, cellsOf, coloursIn, colourOf, linkOf, phone, saved, visit, written } from "./support.js";

const before = saved("old.folded", "main;draw;alloc 30\nmain;draw 10\nmain;load;alloc 20\nmain;load 40\nmain;gone 5\n");
const after = saved("new.folded", "main;draw;alloc 90\nmain;draw 10\nmain;load;alloc 10\nmain;load 10\nmain;fresh 5\n");

async function columnsOf(page, ...headings) {
  const [names, ...rows] = await cellsOf(page.locator(".tree-table tr"));
  return rows.map((cells) => headings.map((heading) => cells[names.indexOf(heading)]).join(" "));
}

test("folded stacks: the tables sort and open, and the flame graph zooms and searches", async (t) => {
  const page = await visit(t, written("view", before));
  assert.deepEqual(
    await columnsOf(page, "Name", "Self samples"),
    answer("hotspots", before).map((row) => `${row.name} ${row.samples}`),
  );
  await page.getByRole("button", { name: "Name", exact: true }).click();
  assert.deepEqual(await columnsOf(page, "Name", "Total samples"), [
    "main 105",
    "draw 40",
    "alloc 30",
    "gone 5",
    "load 60",
    "alloc 20",
  ]);

  const canvas = page.locator(".flame-graph canvas");
  const { width } = await canvas.boundingBox();
  const nameAt = async (share, level) => {
    await canvas.hover({ position: { x: width * share, y: 19 * level + 9 } });
    return page.locator(".tooltip b").textContent();
  };
  assert.deepEqual([await nameAt(0.55, 2), await nameAt(0.6, 2)], ["load", "draw"]);
  await canvas.click({ position: { x: width * 0.6, y: 47 } });
  assert.ok((await linkOf(page)).has("zoom"));
  assert.deepEqual([await nameAt(0.05, 2), await nameAt(0.7, 3)], ["draw", "alloc"]);
  await page.keyboard.press("Escape");

  await page.getByLabel("Search zones").fill("ALLOC");
  assert.equal(await page.locator(".field output").textContent(), "48%");
  await settled(page);
  assert.ok((await coloursIn(canvas))[await colourOf(page, "match")] > 0.4 * width * 18);
  await page.getByRole("tab", { name: "Bottom-up" }).click();
  await page.getByLabel("Open or close alloc").click();
  assert.deepEqual(await columnsOf(page, "Name", "Self samples"), ["alloc 50", "draw 30", "load 20"]);
});

for (const [what, file, link] of [
  ["a saved profile", join(root, "tests/promises/0.1/stored/profile.json"), "#table=bottom-up"],
  ["a trace", phone, "#tab=hotspots&table=bottom-up"],
]) {
  test(`the hot spots of ${what} have the command's rows, under the whole flame graph`, async (t) => {
    const page = await visit(t, written("view", file) + link);
    await page.locator(".tree-table td").first().waitFor();
    const rows = answer("hotspots", file, "--view", "flat");
    const expected = rows.map(
      (row) => `${row.estimated ? "~" : ""}${row.name} ${duration(row.self)} ${duration(row.total)}`,
    );
    assert.deepEqual(await columnsOf(page, "Name", "Self", "Total"), expected);
    await settled(page);
    const cutOff = await page.locator(".flame-graph").evaluate((graph) => graph.scrollHeight - graph.clientHeight);
    assert.equal(cutOff, 0);
  });
}

test("a diff is coloured by change, and has the command's rows", async (t) => {
  const page = await visit(t, written("diff", before, after, "--format", "html"));
  const [whole, ...rows] = answer("diff", before, after);
  assert.equal(await page.locator(".figure").textContent(), `+${Math.round(whole.growth)}%in all: 105 to 125 samples`);
  const expected = rows.map((row) => [row.name, row.old_total ?? "", row.new_total ?? "", row.status].join(" "));
  assert.deepEqual((await columnsOf(page, "Name", "Old total", "New total", "Status")).sort(), expected.sort());

  const canvas = page.locator(".flame-graph canvas");
  const { width } = await canvas.boundingBox();
  const colourAt = async (share) => Object.keys(await coloursIn(canvas, [Math.round(width * share), 39, 1, 1]))[0];
  assert.deepEqual(
    [await colourAt(0.5), await colourAt(0.9)],
    [await colourOf(page, "grew"), await colourOf(page, "shrank")],
  );

  await page.getByRole("tab", { name: "Bottom-up" }).click();
  await page.getByLabel("Open or close alloc").click();
  assert.deepEqual((await columnsOf(page, "Name", "Self change")).slice(0, 3), ["alloc +50", "draw +60", "load -10"]);
});

for (const [name, other, columns, format] of [
  [
    "perfetto/heap.pftrace",
    "Live bytes",
    { "Total allocated": "total_bytes", "Total live": "total_live_bytes" },
    bytes,
  ],
  ["method_trace/buffered.trace", "CPU time", { Total: "total", "Total CPU": "total_cpu" }, duration],
]) {
  test(`the flame graph of ${name} switches to ${other}`, async (t) => {
    const file = join(root, "tests/fuzz/inputs", name);
    const page = await visit(t, `${written("view", file)}#tab=hotspots`);
    await page.locator(".tree-table td").first().waitFor();
    const [top] = answer("hotspots", file);
    const [shown] = await columnsOf(page, ...Object.keys(columns));
    assert.equal(
      shown,
      Object.values(columns)
        .map((column) => format(top[column]))
        .join(" "),
    );

    const canvas = page.locator(".flame-graph canvas");
    const shareOfTop = async () => {
      await settled(page);
      await canvas.hover({ position: { x: 5, y: 28 } });
      return (await page.locator(".tooltip").textContent()).match(/(\d+)% of the whole/)[1];
    };
    assert.equal(await shareOfTop(), top.total_share.toFixed(0));
    await page.getByRole("tab", { name: other }).click();
    const [topByOther] = answer("hotspots", file, "--weight", other === "CPU time" ? "cpu" : "live-bytes");
    assert.equal(await shareOfTop(), topByOther.total_share.toFixed(0));
  });
}

test("a method's details have its CPU time", async (t) => {
  const page = await visit(
    t,
    `${written("view", join(root, "tests/fuzz/inputs/method_trace/buffered.trace"))}#select=slice:1`,
  );
  await page.getByText("CPU time", { exact: true }).waitFor();
  assert.equal(await page.getByText("25.0 µs", { exact: true }).count(), 1);
});
