#include "runtime/counters/perf/source.hpp"

#include <utility>

#include "runtime/cpu/words.hpp"

namespace zonetrace::counters::perf {
namespace {

constexpr std::pair<std::string_view, std::string_view> derived_counters[] = {
    {"cpu.busy", "100 * cpu.time / elapsed_ns"},
    {"cpu.ipc", "cpu.instructions / cpu.cycles"},
    {"cpu.clock", "1000000000 * cpu.cycles / cpu.time"},
    {"cpu.cache_miss_rate", "100 * cpu.cache_misses / cpu.cache_references"},
    {"cpu.branch_miss_rate", "100 * cpu.branch_misses / cpu.branches"},
};

class PerfSource final : public Source {
 public:
  explicit PerfSource(const Machine& machine) : machine_(machine) {}

  std::string_view name() const override { return "perf"; }

  std::string device() override {
    std::string text;
    for (const Pmu& pmu : pmus()) {
      text.append(text.empty() ? "" : ", ").append(pmu.name);
      if (!pmu.cpus.empty()) text.append(" on ").append(cpu::name_cpus(pmu.cpus));
    }
    return text.empty() ? "no PMU: software events only" : "PMU " + text;
  }

  Recipe recipe(std::string_view counter) override {
    for (const auto& [known, formula] : derived_counters) {
      if (counter == known) return {std::string(formula)};
    }
    const std::optional<Event> event = find_event(counter);
    if (event && event->arm_only && !machine_.is_arm) return {.lack = {"this is no Arm CPU"}};
    // A raw code is opened as it is, since an older kernel lists fewer events than the core has.
    constexpr std::uint64_t common_arm_events = 0x40;
    if (event && counter.starts_with("pmu.") && event->config < common_arm_events) {
      for (const Pmu& pmu : pmus()) {
        if (!pmu.arm_events.empty() && !pmu.lists(event->config))
          return {.formula = std::string(counter),
                  .note = "is not listed by " + pmu.name + ", so it may stay at 0"};
      }
    }
    return {event ? std::string(counter) : ""};
  }

  std::vector<VendorCounter> vendor_counters() override {
    std::vector<VendorCounter> counters;
    for (const ArmEvent& event : machine_.is_arm ? arm_events() : std::span<const ArmEvent>()) {
      const std::string name = "arm." + std::string(event.name);
      counters.push_back({name, std::string(event.meaning), name});
    }
    return counters;
  }

  Opened open(std::span<const Input> inputs, const Options& options) override {
    return open_inputs(machine_, pmus(), inputs, options);
  }

 private:
  const std::vector<Pmu>& pmus() {
    if (pmus_.empty()) pmus_ = find_pmus(machine_);
    return pmus_;
  }

  Machine machine_;
  std::vector<Pmu> pmus_;
};

}  // namespace

std::unique_ptr<Source> make_source(const Machine& machine) { return std::make_unique<PerfSource>(machine); }

}  // namespace zonetrace::counters::perf
