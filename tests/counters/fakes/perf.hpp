#pragma once

#include <algorithm>
#include <set>

#include "counters/fakes/kernel.hpp"

namespace zonetrace::counters::test {

/// perf_event_open. In each nanosecond, a hardware event counts its PMU's speed times (its number + 1).
class FakePerf {
 public:
  struct Pmu {
    std::uint32_t type;
    std::set<int> cpus;
    std::uint64_t speed = 1;
    /// All that it has, and those that others leave free.
    std::size_t counters = 7, free = 7;
    /// Arm's: any other number opens too, and stays at 0.
    std::set<std::uint64_t> events;
    bool refuses_guests = false;
  };

  explicit FakePerf(FakeKernel& kernel) : kernel_(kernel) {
    kernel.open_event = [this](Bytes attributes, int tid, int cpu, int leader) {
      return open(attributes, tid, cpu, leader);
    };
  }

  void add_pmu(const std::string& name, const std::string& cpu_list, const Pmu& pmu) {
    const std::string folder = "sys/bus/event_source/devices/" + name + "/";
    kernel_.files[folder + "type"] = std::to_string(pmu.type) + "\n";
    if (!cpu_list.empty()) kernel_.files[folder + "cpus"] = cpu_list + "\n";
    for (const std::uint64_t event : pmu.events)
      kernel_.files[folder + "events/e" + std::to_string(event)] =
          "event=" + cpu::format_hex(event, 4) + "\n";
    pmus.push_back(pmu);
  }

  /// Groups that do not all fit take turns.
  void run(int cpu, std::uint64_t nanoseconds, int tid = 0) {
    fake_time += static_cast<std::int64_t>(nanoseconds);
    std::vector<Event*> waiting;
    for (Event* leader : leaders_) {
      if (leader->tid != tid || !leader->on) continue;
      leader->enabled += nanoseconds;
      if (leader->cpu != -1 && leader->cpu != cpu) continue;
      if (leader->pmu == nullptr) leader->count(nanoseconds);
      if (leader->pmu != nullptr && leader->pmu->cpus.contains(cpu)) waiting.push_back(leader);
    }
    for (std::size_t turn = 0; turn < waiting.size(); ++turn) {
      std::size_t used = 0;
      for (std::size_t i = 0; i < waiting.size(); ++i) {
        Event& leader = *waiting[(turn + i) % waiting.size()];
        if ((used += leader.members.size()) <= leader.pmu->free) leader.count(nanoseconds / waiting.size());
      }
    }
  }

  void exec() {
    for (Event* leader : leaders_) leader->on = leader->on || (leader->flags & 1 << 12) != 0;
  }

  std::vector<Pmu> pmus;
  int paranoid = 1, refusal = 0, ended_thread = -1;
  /// So many groups are inherited by a new thread before their second member joins.
  int groups_to_tear = 0;
  std::size_t file_limit = 1000;
  bool reads_nothing = false, inherits_groups = true;

 private:
  struct Event : File {
    explicit Event(FakePerf& owner) : perf(owner) {}
    ~Event() override { std::erase(perf.leaders_, this); }

    void count(std::uint64_t nanoseconds) {
      running += nanoseconds;
      for (std::size_t i = 0; i < members.size(); ++i) values[i] += members[i] * nanoseconds;
    }
    int ioctl(std::uint32_t request, std::uintptr_t argument) override {
      on = request == 0x2400 && argument == 1;
      return on ? 0 : -ENOTTY;
    }
    int read(void* buffer, std::size_t size) override {
      if (torn) return -ECHILD;
      std::vector<std::uint64_t> words = {as_group ? members.size() : values[0], enabled, running};
      if (as_group) words.insert(words.end(), values.begin(), values.end());
      if (size < 8 * words.size()) return -ENOSPC;
      for (std::size_t i = 0; i < words.size(); ++i) Bytes(buffer).set<std::uint64_t>(8 * i, words[i]);
      return perf.reads_nothing ? 0 : static_cast<int>(8 * words.size());
    }

    FakePerf& perf;
    const Pmu* pmu = nullptr;
    int tid = 0, cpu = -1;
    bool on = false, as_group = false, torn = false;
    std::uint64_t flags = 0, enabled = 0, running = 0;
    /// Of a leader: what each member counts in a nanosecond, and has counted.
    std::vector<std::uint64_t> members, values;
  };

  int open(Bytes attributes, int tid, int cpu, int leader_file) {
    const auto type = attributes.get(0);
    const auto config = attributes.get<std::uint64_t>(8), format = attributes.get<std::uint64_t>(32);
    auto event = std::make_shared<Event>(*this);
    event->flags = attributes.get<std::uint64_t>(40);
    const bool user_only = (event->flags & 1 << 5) != 0;
    if (attributes.get(4) > 72) return -E2BIG;
    if (refusal != 0) return -refusal;
    if (paranoid > 2 || (paranoid == 2 && !user_only)) return -EACCES;
    if (tid == ended_thread) return -ESRCH;
    if (kernel_.open_count() >= file_limit) return -EMFILE;
    EXPECT_EQ(format & ~std::uint64_t{8}, 3U);
    EXPECT_EQ((event->flags & 1) != 0, leader_file == -1) << "only a leader starts disabled";
    event->as_group = (format & 8) != 0;
    if (event->as_group && (event->flags & 2) != 0 && !inherits_groups) return -EINVAL;

    std::uint64_t rate = config == 1 ? 1 : (config == 3 || config == 4) && user_only ? 0 : config;
    if (type != 1) {
      // A generic event that names no PMU goes to the first.
      const std::uint64_t wanted = type == 0 || type == 3 ? config >> 32 : type, number = config & 0xffffffff;
      const auto found = std::find_if(pmus.begin(), pmus.end(),
                                      [&](const Pmu& pmu) { return wanted == 0 || pmu.type == wanted; });
      if (found == pmus.end() || (cpu != -1 && !found->cpus.contains(cpu))) return -ENOENT;
      if (found->refuses_guests && (event->flags & 1 << 20) == 0) return -EOPNOTSUPP;
      event->pmu = &*found;
      rate = found->events.empty() || found->events.contains(number) ? found->speed * (number + 1) : 0;
    }
    event->tid = tid;
    event->cpu = cpu;
    Event& leader = leader_file == -1 ? *event : dynamic_cast<Event&>(kernel_.at(leader_file));
    if (leader.pmu != event->pmu || leader.tid != tid || leader.cpu != cpu) return -EINVAL;
    if (leader.pmu != nullptr && leader.members.size() == leader.pmu->counters) return -EINVAL;
    if (leader.members.size() == 1 && groups_to_tear > 0) leader.torn = true, --groups_to_tear;
    leader.members.push_back(rate);
    leader.values.push_back(0);
    if (leader_file == -1) leaders_.push_back(event.get());
    return kernel_.install(event);
  }

  FakeKernel& kernel_;
  std::vector<Event*> leaders_;
};

}  // namespace zonetrace::counters::test
