#include <algorithm>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "runtime/c_api/plain_values.hpp"
#include "zonetrace/c/profiler.h"
#include "zonetrace/profiler.hpp"

/// A Profile, and whatever C has been given pointers to.
struct zt_profile {
  explicit zt_profile(zonetrace::Profile snapshot);

  const char* keep(std::string text) { return texts.insert(std::move(text)).first->c_str(); }

  zonetrace::Profile profile;
  std::vector<zonetrace::PathStats> stats;
  std::vector<zt_causes> causes;
  std::vector<std::vector<zt_zone_count>> counts;
  std::vector<zt_path> paths;
  std::vector<const zt_path*> hottest_first;
  std::vector<std::unique_ptr<zt_profile>> threads;
  std::set<std::string> texts;
};

namespace zonetrace::c_api::profiling {
namespace {

static_assert(static_cast<int>(Weight::calls) == ZT_WEIGHT_CALLS);

std::int64_t number_of(std::optional<std::chrono::nanoseconds> time) { return time ? time->count() : -1; }
std::int64_t number_of(std::optional<std::uint64_t> count) {
  return count ? static_cast<std::int64_t>(*count) : -1;
}

zt_causes causes_for_c(const Causes& causes) {
  return {.calls = causes.calls,
          .on_cpu_ns = causes.on_cpu.count(),
          .off_cpu_ns = causes.off_cpu.count(),
          .waiting_for_cpu_ns = number_of(causes.waiting_for_cpu),
          .asleep_ns = number_of(causes.asleep),
          .voluntary_switches = number_of(causes.voluntary_switches),
          .involuntary_switches = number_of(causes.involuntary_switches),
          .minor_faults = number_of(causes.minor_faults),
          .major_faults = number_of(causes.major_faults),
          .migrations = number_of(causes.migrations)};
}

zt_path path_for_c(const PathStats& path, std::vector<zt_zone_count>& counts) {
  for (const ZoneCount& count : path.counters)
    counts.push_back({count.name.c_str(), count.calls, number_of(count.value), count.share});
  return {.path = path.path.c_str(),
          .name = path.name.c_str(),
          .depth = path.depth,
          .calls = path.calls,
          .open_calls = path.open_calls,
          .samples = path.samples,
          .total_ns = path.total.count(),
          .self_ns = path.self.count(),
          .estimated = path.estimated ? 1 : 0,
          .min_ns = number_of(path.min),
          .p50_ns = number_of(path.p50),
          .p90_ns = number_of(path.p90),
          .p99_ns = number_of(path.p99),
          .max_ns = number_of(path.max),
          .counters = counts.data(),
          .counter_count = counts.size(),
          .ipc = path.ipc.value_or(-1)};
}

}  // namespace

extern "C" {

zt_profile* zt_profiler_snapshot(const zt_profiler* profiler) {
  return new zt_profile(reinterpret_cast<const Profiler*>(profiler)->snapshot());
}

void zt_profile_destroy(zt_profile* profile) { delete profile; }

uint64_t zt_profile_ticks(zt_profile* profile) { return profile->profile.ticks(); }

size_t zt_profile_path_count(zt_profile* profile) { return profile->paths.size(); }

const zt_path* zt_profile_path(zt_profile* profile, size_t index) {
  return at_or_null(profile->paths, index);
}

const zt_path* zt_profile_hot_spot(zt_profile* profile, size_t rank) {
  return rank < profile->paths.size() ? profile->hottest_first[rank] : nullptr;
}

zt_profile* zt_profile_thread(zt_profile* profile, size_t index) {
  if (profile->threads.empty()) {
    for (const Profile& part : profile->profile.threads())
      profile->threads.push_back(std::make_unique<zt_profile>(part));
  }
  return index < profile->threads.size() ? profile->threads[index].get() : nullptr;
}

const char* zt_profile_thread_name(zt_profile* profile) {
  return profile->keep(profile->profile.thread_name());
}

int64_t zt_profile_thread_id(zt_profile* profile) { return profile->profile.thread_id(); }

const char* zt_profile_folded(zt_profile* profile, zt_weight weight) {
  return profile->keep(profile->profile.folded(static_cast<Weight>(weight)));
}

const char* zt_profile_explain(zt_profile* profile) { return profile->keep(profile->profile.explain()); }

const char* zt_profile_json(zt_profile* profile) { return profile->keep(profile->profile.json()); }

void zt_profile_show(zt_profile* profile) { profile->profile.show(); }

int zt_profile_write_folded_to(zt_profile* profile, const char* file, zt_weight weight, zt_error* error) {
  return status_of(profile->profile.write_folded_to(path_of(file), static_cast<Weight>(weight)), error);
}

int zt_profile_write_json(zt_profile* profile, const char* file, zt_error* error) {
  return status_of(profile->profile.write_json(path_of(file)), error);
}

}  // extern "C"

}  // namespace zonetrace::c_api::profiling

zt_profile::zt_profile(zonetrace::Profile snapshot)
    : profile(std::move(snapshot)),
      stats(profile.paths()),
      causes(stats.size()),
      counts(stats.size()),
      paths(stats.size()) {
  for (std::size_t i = 0; i < stats.size(); ++i) {
    paths[i] = zonetrace::c_api::profiling::path_for_c(stats[i], counts[i]);
    if (stats[i].causes)
      paths[i].causes = &(causes[i] = zonetrace::c_api::profiling::causes_for_c(*stats[i].causes));
    hottest_first.push_back(&paths[i]);
  }
  std::stable_sort(hottest_first.begin(), hottest_first.end(),
                   [](const zt_path* a, const zt_path* b) { return a->self_ns > b->self_ns; });
}
