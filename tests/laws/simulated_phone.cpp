#include "laws/simulated_phone.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <random>

#include "runtime/text/quantities.hpp"
#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

constexpr std::int64_t us = 1000;

class SimulatedPhone {
 public:
  explicit SimulatedPhone(std::uint32_t seed)
      : random_(seed), period_(seed % 2 == 0 ? 16'666 * us : 8333 * us) {
    add_thread(500, 500, "surfaceflinger");
    add_thread(600, 600, "system_server");
    for (const int pid : {700, 800}) {
      add_thread(pid, pid, pid == 700 ? "com.example.one" : "com.example.two");
      add_thread(pid + 1, pid, "RenderThread");
    }
    for (int tid = 900; tid < 904; ++tid) add_thread(tid, 900, tid == 900 ? "com.other.hog" : "hog worker");
    has_numbered_launch_ = seed % 3 == 0;
  }

  std::string run() {
    const Timestamp start = now_;
    for (Timestamp vsync = now_; now_ < start + 500 * ms; now_ += 100 * us) {
      if (now_ >= vsync) {
        vsync += period_;
        begin_refresh();
      }
      if (now_ == start + 200 * ms) begin_launch();
      if (below(60) == 0) give(900 + below(4), {work(between(200 * us, 14 * ms))});
      if (below(400) == 0)
        log(0, "cpu_frequency: state=" + std::to_string(1 + below(3)) +
                   "000000 cpu_id=" + std::to_string(below(4)));
      for (auto& [tid, thread] : threads_) {
        if (thread.timer != 0 && thread.timer <= now_) wake(below(4), tid, true);
      }
      for (int cpu = 0; cpu < 4; ++cpu) run_cpu(cpu);
    }
    return text_;
  }

 private:
  using Timestamp = std::int64_t;

  struct Step {
    enum Kind { work, mark, sleep, read, wake, await } kind;
    std::int64_t amount = 0;
    std::string marker;
  };

  struct Thread {
    int pid = 0;
    std::string name;
    std::deque<Step> steps;
    bool asleep = true;
    bool reads = false;
    int signals = 0;
    Timestamp timer = 0;
  };

  static Step work(std::int64_t dur) { return {Step::work, dur}; }
  static Step mark(std::string marker) { return {Step::mark, 0, std::move(marker)}; }
  static Step begin(int pid, const std::string& name) {
    return mark("B|" + std::to_string(pid) + "|" + name);
  }
  static Step end() { return mark("E"); }

  int below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + below(static_cast<int>(most - least));
  }
  void add_thread(int tid, int pid, std::string name) { threads_[tid] = {pid, std::move(name)}; }
  int& running(int cpu) { return running_[static_cast<std::size_t>(cpu)]; }
  std::string name_on(int cpu, int tid) {
    return tid == 0 ? "swapper/" + std::to_string(cpu) : threads_[tid].name;
  }

  void log(int cpu, const std::string& body, bool in_interrupt = false) {
    const int tid = running(cpu);
    clock_ = std::max(clock_ + us, now_);
    text_ += " " + (tid == 0 ? "<idle>" : threads_[tid].name) + "-" + std::to_string(tid) + " (" +
             (tid == 0 ? "-----" : std::to_string(threads_[tid].pid)) + ") [00" + std::to_string(cpu) +
             (in_interrupt ? "] d.h2 " : "] d..2 ") + text::format_timestamp(clock_) + ": " + body + "\n";
  }

  void give(int tid, std::initializer_list<Step> steps) {
    Thread& thread = threads_[tid];
    if (thread.steps.empty() && thread.timer == 0) wake(below(4), tid, true);
    thread.steps.insert(thread.steps.end(), steps);
  }

  void wake(int cpu, int tid, bool in_interrupt) {
    Thread& thread = threads_[tid];
    if (!std::exchange(thread.asleep, false)) return;
    thread.timer = 0;
    const int target = below(4);
    log(cpu,
        "sched_waking: comm=" + thread.name + " pid=" + std::to_string(tid) + " prio=120 target_cpu=00" +
            std::to_string(target),
        in_interrupt);
    if (std::exchange(thread.reads, false))
      log(cpu, "sched_blocked_reason: pid=" + std::to_string(tid) + " iowait=1 caller=read_page",
          in_interrupt);
    queues_[static_cast<std::size_t>(target)].push_back(tid);
  }

  void begin_refresh() {
    log(below(4), "tracing_mark_write: C|500|VSYNC-app|" + std::to_string(++vsyncs_ % 2));
    give(500, {work(300 * us)});
    for (const int pid : {700, 800}) {
      if (!threads_[pid].steps.empty() || below(5) == 0) continue;
      const std::string id = pid == 700 ? " " + std::to_string(vsyncs_) : "";
      give(pid, {begin(pid, "Choreographer#doFrame" + id),
                 work(between(100 * us, below(4) == 0 ? 20 * ms : 3 * ms)),
                 begin(pid, "load"),
                 {below(2) == 0 ? Step::read : Step::sleep, between(100 * us, below(5) == 0 ? 12 * ms : ms)},
                 end(),
                 {Step::wake, pid + 1},
                 {Step::await},
                 work(200 * us),
                 end()});
      give(
          pid + 1,
          {{Step::await}, begin(pid, "DrawFrame" + id), {Step::wake, pid}, work(between(ms, 5 * ms)), end()});
    }
  }

  void begin_launch() {
    const std::string notice = "MetricsLogger:launchObserverNotify";
    if (has_numbered_launch_) give(600, {mark("S|600|launchingActivity#1|0")});
    give(600, {begin(600, notice + "IntentStarted"),
               end(),
               work(6 * ms),
               mark("S|600|launching: com.example.one|0"),
               {Step::sleep, 90 * ms},
               mark("F|600|launching: com.example.one|0")});
    if (has_numbered_launch_)
      give(600, {mark("F|600|launchingActivity#1|0"),
                 mark("I|600|launchingActivity#1:completed:com.example.one")});
    give(600, {begin(600, notice + "ActivityLaunchFinished"), end()});
    give(700, {{Step::sleep, 15 * ms},
               begin(700, "activityStart"),
               work(8 * ms),
               end(),
               begin(700, "activityResume"),
               {Step::sleep, 20 * ms},
               end()});
  }

  void switch_out(int cpu, const std::string& state) {
    std::deque<int>& queue = queues_[static_cast<std::size_t>(cpu)];
    const int prev = running(cpu);
    const int next = queue.empty() ? 0 : queue.front();
    if (next != 0) queue.pop_front();
    log(cpu, "sched_switch: prev_comm=" + name_on(cpu, prev) + " prev_pid=" + std::to_string(prev) +
                 " prev_prio=120 prev_state=" + state + " ==> next_comm=" + name_on(cpu, next) +
                 " next_pid=" + std::to_string(next) + " next_prio=120");
    running(cpu) = next;
    if (state == "R+") queue.push_back(prev);
    if (prev != 0) threads_[prev].asleep = state != "R+";
  }

  void run_cpu(int cpu) {
    const bool has_waiters = !queues_[static_cast<std::size_t>(cpu)].empty();
    if (running(cpu) == 0 && has_waiters) return switch_out(cpu, "R");
    if (running(cpu) == 0) return;
    if (has_waiters && below(40) == 0) return switch_out(cpu, "R+");
    Thread& thread = threads_[running(cpu)];
    for (; !thread.steps.empty(); thread.steps.pop_front()) {
      Step& step = thread.steps.front();
      if (step.kind == Step::work && (step.amount -= 100 * us) > 0) return;
      if (step.kind == Step::mark) log(cpu, "tracing_mark_write: " + step.marker);
      if (step.kind == Step::await && thread.signals == 0) return switch_out(cpu, "S");
      if (step.kind == Step::await) --thread.signals;
      if (step.kind == Step::wake) {
        Thread& other = threads_[static_cast<int>(step.amount)];
        ++other.signals;
        if (other.timer == 0) wake(cpu, static_cast<int>(step.amount), false);
      }
      if (step.kind != Step::sleep && step.kind != Step::read) continue;
      thread.timer = now_ + step.amount;
      thread.reads = step.kind == Step::read;
      thread.steps.pop_front();
      return switch_out(cpu, thread.reads ? "D" : "S");
    }
    switch_out(cpu, "S");
  }

  std::mt19937 random_;
  const std::int64_t period_;
  bool has_numbered_launch_ = false;
  int vsyncs_ = 0;
  Timestamp now_ = 100'000 * ms;
  /// Runs a little ahead of `now_`, so that no two events tie.
  Timestamp clock_ = 0;
  std::map<int, Thread> threads_;
  std::array<int, 4> running_{};
  std::array<std::deque<int>, 4> queues_;
  std::string text_;
};

}  // namespace

std::string simulated_phone(std::uint32_t seed) { return SimulatedPhone(seed).run(); }

}  // namespace zonetrace::test
