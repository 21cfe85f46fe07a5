import { fill, h } from "../base/dom.js";
import { duration, percent } from "../base/format.js";
import { hueOfRank } from "../base/theme.js";
import { fittedName, hint, meter, section, tabs } from "../base/widgets.js";
import { cpuUsers, foldSamples, foldSlices } from "../data/range.js";
import { FlameGraph } from "../profile/flame_graph.js";
/** @import { Interval } from "../data/range.js" */
/** @import { Trace } from "../data/trace.js" */

const mostUsers = 100;

/**
 * Who used the CPUs in a range, and its flame graph. Choosing a process narrows the graph to it.
 * @param {Trace} trace
 * @param {Interval} range
 */
export function rangeSections(trace, range) {
  const users = cpuUsers(trace, range).slice(0, mostUsers);
  /** @type {typeof users[0] | undefined} */
  let chosen;
  let source = "";
  const list = h("div", { class: "users" });
  const flameArea = h("div", { class: "flame-area fill" });
  /** @type {FlameGraph | undefined} */
  let flame;

  const drawFlame = () => {
    /** @param {number} utid */
    const wanted = (utid) =>
      !chosen || (chosen.upid < 0 ? utid === chosen.threads[0].utid : trace.thread.upid[utid] === chosen.upid);
    const [fold, folded] = source === "samples" ? [foldSamples, "samples"] : [foldSlices, "finished slices"];
    const tree = fold(trace, range, wanted);
    flame ??= new FlameGraph(tree);
    flame.tree = tree;
    flame.zoom(-1);
    fill(flameArea, tree.whole > 0 ? flame.element : hint(`No ${folded} here.`));
  };

  /**
   * @param {string} name
   * @param {number} id
   * @param {number} dur
   */
  const cells = (name, id, dur) => [
    h("span", { class: "name", title: name }, fittedName(name), h("span", { class: "faint" }, ` ${id}`)),
    h("span", { class: "amount", title: `${dur} ns` }, duration(dur)),
    h("span", { class: "amount faint", title: "Of one CPU" }, percent((100 * dur) / (range.to - range.from))),
  ];
  const listUsers = () => {
    const rows = users.flatMap((user) => {
      const { upid, dur, threads } = user;
      const name = upid < 0 ? trace.threadName(threads[0].utid) : trace.processName(upid);
      const onclick = () => {
        chosen = chosen === user ? undefined : user;
        listUsers();
        drawFlame();
      };
      const id = upid < 0 ? trace.thread.tid[threads[0].utid] : trace.process.pid[upid];
      const bar = meter((100 * dur) / users[0].dur, `var(--name-${hueOfRank(trace.rank.thread[threads[0].utid])})`);
      return [
        h("button", { class: "user", "aria-pressed": String(user === chosen), onclick }, cells(name, id, dur), bar),
        ...(user === chosen ? threads : []).map(({ utid, dur: its }) =>
          h("div", { class: "user thread" }, cells(trace.threadName(utid), trace.thread.tid[utid], its)),
        ),
      ];
    });
    fill(list, rows, rows.length === 0 && hint("The trace shows no work here."));
  };

  const sources = tabs({ slices: "Slices", samples: "Samples" }, (key) => {
    source = key;
    drawFlame();
  });
  sources.choose(trace.sample.ts.length > 0 ? "samples" : "slices");
  listUsers();
  const hasBoth = trace.sample.ts.length > 0 && trace.slice.ts.length > 0;
  return [
    trace.sched.ts.length > 0 && section("Who used the CPUs", list),
    section("Flame graph", hasBoth && sources.element, flameArea),
  ];
}
