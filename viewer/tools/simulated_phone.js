// A made-up trace of a phone that scrolls through photos: always the same, and as long as is asked for.

import { Kernel } from "./simulated_kernel.js";
/** @import { Step, Steps } from "./simulated_kernel.js" */

const framePeriod = 16_667;
const [little, middle, big] = [[0, 1], [2, 3], [4]];

/** @param {number} events */
export function simulatedPhone(events) {
  const kernel = new Kernel();
  let seed = 7;
  /** @param {number} mean */
  const about = (mean) => mean * (0.6 + (0.8 * (seed = (seed * 48271) % 0x7fffffff)) / 0x7fffffff);

  /** @typedef {number | Step | Steps | (() => void) | false} Part Work to do, or something that happens. */
  /** @type {(...parts: Part[]) => Steps} */
  function* perform(...parts) {
    for (const part of parts) {
      if (typeof part === "number") yield { work: about(part) };
      else if (typeof part === "function") part();
      else if (part && "next" in part) yield* part;
      else if (part) yield part;
    }
  }
  /** @type {(name: string, ...parts: Part[]) => Steps} */
  const slice = (name, ...parts) =>
    perform(
      () => kernel.mark("B", name),
      20,
      ...parts,
      () => kernel.mark("E"),
    );
  /** @type {(name: string, tid: number, pid: number, priority: number, cpus: number[], round: (n: number) => Part[]) => () => void} */
  const thread = (name, tid, pid, priority, cpus, round) => {
    function* rounds() {
      for (let n = 0; ; n++) yield* perform(...round(n));
    }
    const made = kernel.spawn({ name, tid, pid, priority, cpus }, rounds());
    return () => kernel.wake(made);
  };
  /** @type {Step} */
  const wait = { wait: true };
  /** @type {(name: string, value: () => number) => () => void} */
  const counter = (name, value) => () => kernel.mark("C", name, Math.round(value()));
  let drawing = false;
  let heap = 90_000;

  const compose = thread("surfaceflinger", 610, 610, 98, little, () => [
    wait,
    slice("commit", slice("latchBuffer", 260), 150),
    slice("composite", slice("prepareFrame", 240), slice("present", 380, { sleep: about(700) }, 90)),
  ]);
  thread("app-vsync", 644, 610, 97, little, (n) => [
    { sleep: (n + 1) * framePeriod - kernel.now },
    30,
    counter("VSYNC-app", () => n % 2),
    () => drawing || frame(),
  ]);
  const draw = thread("RenderThread", 8140, 8123, 110, middle, (n) => [
    wait,
    slice(
      `DrawFrames ${7001 + n}`,
      slice("syncFrameState", 420),
      slice("Drawing", slice("renderFrame", 1300), slice("flush commands", 1500)),
      slice("queueBuffer", 260, compose),
    ),
  ]);
  const query = thread("binder:3310_2", 3342, 3310, 120, little, () => [
    wait,
    slice("MediaProvider.query", 500, slice("SQLiteQuery", 700, { disk: about(11_000) }, 900), 200),
    queried,
  ]);
  /** @type {() => void} */
  const queried = thread("thumbnails", 8171, 8123, 120, middle, (n) => [
    wait,
    () => kernel.mark("S", "load photo", n),
    slice("loadThumbnail", 900, slice("ContentResolver.query", 200, query, wait, 150), slice("decodeBitmap", 3200)),
    counter("Heap size (KB)", () => (heap = heap > 150_000 ? 90_000 : heap + 9000)),
    () => kernel.mark("F", "load photo", n),
    frame,
  ]);
  /** @type {() => void} */
  const frame = thread("com.example.pix", 8123, 8123, 110, [...big, ...middle], (n) => {
    const binds = n % 23 === 9;
    const bind = slice("RecyclerView.onBind", slice("inflate", 2400), slice("Future.get", queried, wait), 500);
    return [
      wait,
      () => (drawing = true),
      slice(
        `Choreographer#doFrame ${7001 + n}`,
        slice("input", 650),
        slice("animation", 800),
        slice(
          "traversal",
          slice("measure", 700),
          slice("layout", 900, binds && bind),
          slice("draw", slice("Record View#draw()", 1300), 200),
        ),
        draw,
      ),
      () => (drawing = false),
    ];
  });
  thread("HeapTaskDaemon", 8131, 8123, 124, middle, () => [
    { sleep: about(210_000) },
    slice("concurrent copying GC", slice("MarkingPhase", 9000), slice("CopyingPhase", 14_000)),
  ]);
  thread("providers.media", 3310, 3310, 116, little, () => [
    { sleep: about(34_000) },
    slice("scanDirectory", 2500, slice("readExif", 4500, { disk: about(900) }, 2500)),
  ]);
  thread("system_server", 1500, 1500, 118, [...middle, ...little], () => [
    { sleep: about(11_000) },
    slice("handleMessage", 600),
  ]);
  thread("InputDispatcher", 1622, 1500, 112, little, () => [{ sleep: 8200 }, slice("dispatchMotion", 210)]);
  thread("audioserver", 720, 720, 96, little, () => [{ sleep: 4800 }, slice("mix", 170)]);
  thread("kworker/u16:3", 212, 212, 120, little, () => [{ sleep: about(3000) }, 130]);
  return kernel.run(events);
}
