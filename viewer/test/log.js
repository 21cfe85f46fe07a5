import assert from "node:assert/strict";
import { test } from "node:test";

import { saved, visit, written } from "./support.js";

/** A field of a protobuf message: a number, or text or fields within a length. */
function field(number, value) {
  const varint = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...varint(Math.floor(n / 128))]);
  if (typeof value === "number") return [...varint(number * 8), ...varint(value)];
  const bytes = typeof value === "string" ? [...Buffer.from(value)] : value.flat();
  return [...varint(number * 8 + 2), ...varint(bytes.length), ...bytes];
}

const marker = (ts, text) => field(2, [field(1, ts), field(2, 7), field(3, [field(2, text)])]);
const line = (ts, pid, text) =>
  field(1, [field(2, pid), field(3, pid), field(5, ts), field(6, "Game"), field(7, 5), field(8, text)]);

test("a slice shows the lines that its process logged meanwhile, as text", async (t) => {
  const packets = [
    field(6, [field(1, [field(1, 6), field(2, 0)]), field(1, [field(1, 1), field(2, 0)])]),
    field(1, [field(1, 0), marker(1000, "B|7|load"), marker(5000, "E|7")]),
    field(39, [line(500, 7, "before"), line(2000, 7, "<img src=x>"), line(3000, 8, "other"), line(6000, 7, "after")]),
  ];
  const trace = saved("log.pftrace", Buffer.from(packets.flatMap((packet) => field(1, [packet]))));
  const page = await visit(t, `${written("view", trace)}#select=slice:0`);
  await page.locator(".log").waitFor();
  assert.deepEqual(await page.locator(".log th, .log .text").allTextContents(), ["W Game", "<img src=x>"]);
});
