#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/counters/live.hpp"
#include "runtime/counters/names.hpp"
#include "runtime/counters/set.hpp"
#include "runtime/profiler/node.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones {

/// The CPU counters of one thread, for ZoneDetail::counters. They run on from the first such zone, and
/// a call is the difference of two readings.
class ThreadCounters {
 public:
  /// Opens them for the calling thread. `names` is ProfilerOptions::counters.
  explicit ThreadCounters(std::vector<std::string> names) : names_(std::move(names)) {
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
    set_ = *counters::open_state(counters::LiveSources(nullptr).sources, steady_now, wanted,
                                 {.user_only = true});
    std::erase_if(set_->entries, [&](const counters::CounterSet::State::Entry& entry) {
      const counters::Lack& lack = entry.lack;
      if (lack) leave_out(entry.name, lack.reason + (lack.remedy.empty() ? "" : " (" + lack.remedy + ")"));
      return !entry.formula;
    });
    for (const auto& [left_out, why] : missing)
      notes_.push_back(("Zones do not count " + left_out).append(": ").append(why).append("."));
  }

  const std::vector<std::string>& names() const { return names_; }
  /// Why some are not counted, in sentences.
  const std::vector<std::string>& notes() const { return notes_; }

  /// Starts or resumes the measuring of the node's open call.
  void resume(Node& node) {
    if (CounterRecord* record = measuring(node.counters)) record->at_start.reset();
    if (set_->entries.empty()) return;
    if (node.counters.get() == nullptr) {
      auto* record = new CounterRecord;
      for (const auto& entry : set_->entries) record->names.push_back(entry.name);
      node.counters.set(record);
    }
    node.counters.get()->at_start = read();
  }

  /// Adds what was counted since then.
  void pause(CounterRecord& record) {
    const CounterRecord::Readings now = read();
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

 private:
  /// Why a zone cannot carry it; empty if it can. Only what one thread counts can be added up over calls.
  static std::string unfit_for_zones(const Result<counters::CounterName>& name) {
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

  CounterRecord::Readings read() {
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

  std::vector<std::string> names_, notes_;
  std::unique_ptr<counters::CounterSet::State> set_;
};

}  // namespace zonetrace::zones
