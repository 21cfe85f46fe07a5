import assert from "node:assert/strict";
import { test } from "node:test";

import { Spans } from "../src/timeline/spans.js";

test("after any pans, a row has the pixels that it would have at first sight", () => {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
  const [width, scale] = [16, 1 / 64];
  const times = { ts: new Float64Array(400), end: new Float64Array(400) };
  for (let id = 0, now = 0; id < 400; id++) {
    times.ts[id] = now += below([20, 20, 2500][below(3)]);
    times.end[id] = now += below([20, 20, 300][below(3)]);
  }
  const made = () => new Spans([...times.ts.keys()], times);
  const painted = (spans, column) => {
    const line = new Int32Array(width);
    spans.paint(
      line,
      { start: column / scale, scale, epoch: 0 },
      (id) => id | (255 << 24),
      () => {},
    );
    return line;
  };
  const panned = made();
  for (let step = 0, column = 0; step < 3000; step++) {
    column = Math.max(column + below(41) - 19, 0) % 2500;
    assert.deepEqual(painted(panned, column), painted(made(), column), `step ${step}`);
  }
});
