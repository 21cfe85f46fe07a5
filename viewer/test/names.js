import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { example, query, saved, visit, written } from "./support.js";

const markup = '</script></title><img src=x onerror="window.ran=1"><!--&amp';

async function assertInert(page) {
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
}

test("markup in the names of a trace stays text", async (t) => {
  const text = readFileSync(example, "utf8")
    .replaceAll("|layout", `|${markup}`)
    .replaceAll("RenderThread", "<img src=x>");
  const trace = saved("markup.txt", text);
  const [{ id }] = query(trace, "select id from slice where name like '</script>%'");
  const page = await visit(
    t,
    `${written("view", trace, "--title", markup)}#select=slice:${id}&search=${encodeURIComponent(markup)}`,
  );
  await page.locator(".why").waitFor();
  assert.deepEqual([await page.title(), await page.locator(".details h2").textContent()], [markup, markup]);
  assert.ok((await page.locator(".track .name").allTextContents()).includes("<img src=x>"));
  await assertInert(page);
});

test("markup in the names of a profile stays text", async (t) => {
  const page = await visit(t, written("view", saved("markup.folded", `${markup};__proto__ 3\n`)));
  await page.locator(".flame-graph canvas").hover({ position: { x: 50, y: 28 } });
  assert.equal(await page.locator(".tooltip b").textContent(), markup);
  assert.deepEqual(await page.locator(".tree-table tbody th").allTextContents(), [markup, "__proto__"]);
  await assertInert(page);
});
