#include "runtime/profiler/thread_counters.hpp"

#include <algorithm>
#include <utility>

#include "runtime/counters/live.hpp"
#include "runtime/counters/names.hpp"
#include "runtime/counters/set.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones {
namespace {

/// Why a zone cannot carry it; empty if it can. Only what one thread counts can be added up over calls.
std::string unfit_for_zones(const Result<counters::CounterName>& name) {
  if (!name) return name.error().message;
  const counters::Portable* portable = counters::find_portable(name->counter);
  const bool is_sum = portable == nullptr || portable->unit == counters::Unit::count ||
                      portable->unit == counters::Unit::cycles || name->counter == "cpu.time";
  const bool of_cpu = name->counter.starts_with("cpu.") || name->counter.starts_with("arm.") ||
                      name->counter.starts_with("pmu.");
  if (!of_cpu) return "it is no counter of the CPU";
  if (!is_sum) return "it is a ratio; ask for its parts";
  return name->core_class ? "zones do not count by class" : "";
}

}  // namespace

ThreadCounters::ThreadCounters(std::vector<std::string> names) : names_(std::move(names)) {
  // Counters that are missing for one reason share a sentence.
  std::vector<std::pair<std::string, std::string>> missing;
  const auto leave_out = [&](const std::string& name, const std::string& why) {
    for (auto& [known_names, known_why] : missing) {
      if (known_why == why) return void(known_names += ", " + name);
    }
    missing.emplace_back(name, why);
  };

  std::vector<std::string> wanted;
  for (const std::string& typed :
       names_.empty() ? counters::split_names("cpu.cycles cpu.instructions cpu.cache_misses") : names_) {
    const auto name = counters::canonical_name(typed);
    if (const std::string why = unfit_for_zones(name); !why.empty()) {
      leave_out(typed, why);
    } else if (wanted.size() == CounterRecord::most) {
      leave_out(typed, "they carry no more than " + std::to_string(CounterRecord::most) + " counters");
    } else if (std::find(wanted.begin(), wanted.end(), name->counter) == wanted.end()) {
      wanted.push_back(name->counter);
    }
  }

  // Another module may read and close the set, through this one's code.
  os::keep_module_loaded();
  // Without the kernel's work, the readings leave themselves out, and mean the same whatever is allowed.
  set_ =
      *counters::open_state(counters::LiveSources(nullptr).sources, steady_now, wanted, {.user_only = true});
  std::erase_if(set_->entries, [&](const counters::CounterSet::State::Entry& entry) {
    const counters::Lack& lack = entry.lack;
    if (lack) leave_out(entry.name, lack.reason + (lack.remedy.empty() ? "" : " (" + lack.remedy + ")"));
    return !entry.formula;
  });
  for (const auto& [left_out, why] : missing)
    notes_.push_back(("Zones do not count " + left_out).append(": ").append(why).append("."));
}

ThreadCounters::~ThreadCounters() = default;

CounterRecord::Readings ThreadCounters::read() {
  // The set is never sampled, so its one interval is all that it has counted.
  set_->collect();
  CounterRecord::Readings readings{};
  for (std::size_t i = 0; i < set_->entries.size(); ++i) {
    const counters::CounterSet::State::Entry& entry = set_->entries[i];
    const counters::Tally& tally = set_->interval[entry.first_input + entry.formula->steps().front().index];
    if (tally.behind == nullptr) {
      readings[i] = {static_cast<std::int64_t>(tally.value), static_cast<std::int64_t>(tally.counted),
                     static_cast<std::int64_t>(tally.wanted)};
    }
  }
  return readings;
}

void ThreadCounters::resume(Node& node) {
  if (set_->entries.empty()) return zone_counts::drop(node);
  if (node.counters.get() == nullptr) {
    auto* record = new CounterRecord;
    for (const auto& entry : set_->entries) record->names.push_back(entry.name);
    node.counters.set(record);
  }
  node.counters.get()->at_start = read();
}

void ThreadCounters::pause(Node& node) {
  const CounterRecord::Readings now = read();
  CounterRecord& record = *node.counters.get();
  for (std::size_t i = 0; i < record.names.size(); ++i) {
    // Another thread, whose counters are not all the same, may have made the record.
    const auto is_it = [&](const auto& entry) { return entry.name == record.names[i]; };
    const auto place = static_cast<std::size_t>(
        std::find_if(set_->entries.begin(), set_->entries.end(), is_it) - set_->entries.begin());
    if (place == set_->entries.size() || !now[place] || !(*record.at_start)[place]) {
      record.sums[i].spoilt.set(true);
      continue;
    }
    const CounterRecord::Reading& before = *(*record.at_start)[place];
    record.sums[i].value.add(now[place]->value - before.value);
    record.sums[i].counted.add(now[place]->counted - before.counted);
    record.sums[i].wanted.add(now[place]->wanted - before.wanted);
  }
}

namespace zone_counts {

void end(Node& node) {
  node.counters.get()->calls.add(1);
  drop(node);
}

void drop(Node& node) {
  if (CounterRecord* record = node.counters.get()) record->at_start.reset();
}

void clear(Node& node) {
  delete node.counters.get();
  node.counters.set(nullptr);
}

std::vector<profiles::Count> sums(const Node& node) {
  std::vector<profiles::Count> counts;
  const CounterRecord* record = node.counters.acquire();
  const std::int64_t calls = record != nullptr ? record->calls.get() : 0;
  for (std::size_t i = 0; calls > 0 && i < record->names.size(); ++i) {
    const CounterRecord::Sum& sum = record->sums[i];
    if (!sum.spoilt.get())
      counts.push_back({record->names[i], calls, sum.value.get(), sum.counted.get(), sum.wanted.get()});
  }
  return counts;
}

}  // namespace zone_counts

}  // namespace zonetrace::zones
