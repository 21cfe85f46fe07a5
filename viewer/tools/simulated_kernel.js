// A scheduler for made-up threads, which logs as ftrace does. Times are microseconds.

/**
 * A thread is a generator of steps. `work` is at the fastest core's speed, and `wait` lasts until another wakes it.
 * @typedef {{work: number} | {sleep: number} | {disk: number} | {wait: true}} Step
 * @typedef {Generator<Step, void, void>} Steps
 * @typedef {{name: string, tid: number, pid: number, priority: number, cpus: number[]}} Identity `cpus` by preference.
 * @typedef {Identity & {steps: Steps, left: number, calls: number, waits: boolean}} Thread
 * @typedef {{id: number, thread: Thread | undefined, since: number, turn: number, speed: number, busy: number}} Cpu
 */

const timeSlice = 4000;
const clusters = [
  { cpus: [0, 1], capacity: 320, khz: 1_800_000 },
  { cpus: [2, 3], capacity: 760, khz: 2_400_000 },
  { cpus: [4], capacity: 1024, khz: 3_000_000 },
];

export class Kernel {
  now = 0;
  events = 0;
  lines = [
    "# tracer: nop",
    ...clusters.flatMap(({ cpus, capacity, khz }, cluster) =>
      cpus.map((cpu) => `# zonetrace cpu: cpu=${cpu} cluster=${cluster} capacity=${capacity} max_khz=${khz}`),
    ),
  ];
  /** @type {Cpu[]} */
  #cpus = clusters.flatMap(({ cpus, capacity }) =>
    cpus.map((id) => ({ id, thread: undefined, since: 0, turn: 0, speed: Math.sqrt(capacity / 1024), busy: 0 })),
  );
  /** Whose thread's code is running. */
  #current = this.#cpus[0];
  /** @type {Thread[]} */
  #ready = [];
  /** @type {{time: number, action: () => void}[]} The soonest last. */
  #timers = [];

  /**
   * @param {number} delay
   * @param {() => void} action
   */
  #after(delay, action) {
    const time = this.now + Math.max(Math.round(delay), 1);
    this.#timers.splice(this.#timers.findLastIndex((timer) => timer.time > time) + 1, 0, { time, action });
  }

  /** @param {string} event */
  #log(event, cpu = this.#current, flags = "d..2") {
    const { name = "<idle>", tid = 0, pid = "-----" } = cpu.thread ?? {};
    const task = `${name.slice(-15).padStart(16)}-${String(tid).padEnd(5)} (${String(pid).padStart(5)})`;
    this.lines.push(`${task} [00${cpu.id}] ${flags} ${(4200 + this.now / 1e6).toFixed(6)}: ${event}`);
    this.events++;
  }

  /**
   * Writes an atrace marker from the running thread.
   * @param {string} kind
   * @param {...(string | number)} fields
   */
  mark(kind, ...fields) {
    this.#log(`tracing_mark_write: ${[kind, this.#current.thread?.pid, ...fields].join("|")}`, this.#current, "...1");
  }

  /**
   * @param {Identity} identity
   * @param {Steps} steps
   */
  spawn(identity, steps) {
    const thread = { ...identity, steps, left: 0, calls: 0, waits: false };
    this.#after(1, () => this.#makeReady(thread, true));
    return thread;
  }

  /** @param {Thread} thread Its wait ends, or else its next one is skipped. */
  wake(thread) {
    if (thread.waits) this.#makeReady(thread, false);
    else thread.calls++;
  }

  /**
   * @param {Thread} thread
   * @param {boolean} byInterrupt
   */
  #makeReady(thread, byInterrupt) {
    const { name, tid, priority, cpus } = thread;
    const choices = cpus.map((id) => this.#cpus[id]);
    const target =
      choices.find((cpu) => !cpu.thread) ?? choices.find((cpu) => (cpu.thread?.priority ?? 0) > priority) ?? choices[0];
    const event = `sched_waking: comm=${name.slice(-15)} pid=${tid} prio=${priority} target_cpu=00${target.id}`;
    this.#log(event, byInterrupt ? target : this.#current, byInterrupt ? "d.h3" : "d..3");
    thread.waits = false;
    this.#ready.push(thread);
    this.#after(25, () => {
      if ((target.thread?.priority ?? Infinity) > priority) this.#schedule(target, "R+");
      for (const cpu of choices) if (!cpu.thread) this.#schedule(cpu, "R");
    });
  }

  /**
   * @param {Cpu} cpu
   * @param {string} state What its thread would be if it left.
   */
  #schedule(cpu, state) {
    const { thread: previous } = cpu;
    const goesOn = state.startsWith("R");
    if (previous) {
      previous.left -= (this.now - cpu.since) * cpu.speed;
      cpu.busy += this.now - cpu.since;
    }
    const candidates = [
      ...this.#ready.filter(({ cpus }) => cpus.includes(cpu.id)),
      ...(previous && goesOn ? [previous] : []),
    ];
    const next = candidates.sort((a, b) => a.priority - b.priority).at(0);
    if (next !== previous) {
      /** @type {(side: string, thread: Thread | undefined) => string} */
      const fields = (side, thread) =>
        `${side}_comm=${thread?.name.slice(-15) ?? `swapper/${cpu.id}`} ${side}_pid=${thread?.tid ?? 0} ${side}_prio=${thread?.priority ?? 120}`;
      this.#log(
        `sched_switch: ${fields("prev", previous)} prev_state=${previous ? state : "R"} ==> ${fields("next", next)}`,
        cpu,
      );
      this.#ready = [...this.#ready.filter((thread) => thread !== next), ...(previous && goesOn ? [previous] : [])];
    }
    const turn = ++cpu.turn;
    Object.assign(cpu, { thread: next, since: this.now });
    if (next)
      this.#after(Math.min(next.left / cpu.speed + 1, timeSlice), () => cpu.turn === turn && this.#advance(cpu, next));
  }

  /**
   * @param {Cpu} cpu
   * @param {Thread} thread
   */
  #advance(cpu, thread) {
    if (thread.left > (this.now - cpu.since) * cpu.speed) return this.#schedule(cpu, "R");
    this.#current = cpu;
    const step = thread.steps.next().value ?? { wait: true };
    if ("work" in step) thread.left += step.work;
    if ("work" in step || ("wait" in step && thread.calls > 0 && thread.calls--)) return this.#schedule(cpu, "R");
    thread.waits = "wait" in step;
    this.#schedule(cpu, "disk" in step ? "D" : "S");
    if ("sleep" in step) this.#after(step.sleep, () => this.#makeReady(thread, true));
    if (!("disk" in step)) return;
    this.#after(step.disk, () => {
      this.#makeReady(thread, true);
      this.#log(`sched_blocked_reason: pid=${thread.tid} iowait=1 caller=filemap_fault+0x2f4/0x7c0`, cpu, "d.h3");
    });
  }

  /** The clocks follow the load. They are for show: work takes as long at any of them. */
  #govern() {
    const period = 8000;
    for (const { cpus, khz } of clusters) {
      const load = Math.min(Math.max(...cpus.map((id) => this.#cpus[id].busy)) / period, 1);
      for (const id of cpus) {
        this.#cpus[id].busy = 0;
        this.#log(
          `cpu_frequency: state=${(khz * Math.round(Math.min(4 + 12 * load, 10))) / 10} cpu_id=${id}`,
          this.#cpus[0],
        );
      }
    }
    this.#after(period, () => this.#govern());
  }

  /** @param {number} events */
  run(events) {
    this.#govern();
    for (let timer; this.events < events && (timer = this.#timers.pop()); timer.action()) this.now = timer.time;
    return `${this.lines.join("\n")}\n`;
  }
}
