import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { root } from "../tools/browser.js";
import { answer, visit, written } from "./support.js";

const polls = join(root, "tests/fuzz/inputs/perfetto/polls.pftrace");

test("the summary speaks of memory, the GPU, power and heat", async (t) => {
  const page = await visit(t, written("view", polls));
  const shown = await page.locator("aside.summary").innerText();
  const { sections } = answer("summary", polls);
  assert.deepEqual([...new Set(sections.map((row) => row.subject))], ["Memory", "GPU", "Power", "Heat"]);
  for (const { detail } of sections) assert.ok(shown.includes(detail), detail);
});

test("a counter's value has its unit", async (t) => {
  const rows = answer("counters", polls);
  for (const [name, value] of [
    ["MemTotal", "4 MiB"],
    ["power.GPU_uws", "50 µWs"],
  ]) {
    const page = await visit(
      t,
      `${written("view", polls)}#select=counter:${rows.findIndex((row) => row.name === name)}`,
    );
    assert.ok((await page.locator("body").innerText()).includes(`Value\n${value}`), name);
  }
});
