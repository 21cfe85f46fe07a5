#include <fmt/format.h>

#include "trace/analysis/android/frames.hpp"
#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/diff/diff.hpp"
#include "trace/model/name_pattern.hpp"

namespace zonetrace::trace::diffing {
namespace {

using Timings = std::map<TimingKey, double>;

constexpr int frame_percentiles[] = {50, 95, 99};

/// A cold start is never compared with a warm one.
void add_start_times(const Table& starts, Timings& timings) {
  std::map<std::string, std::vector<double>> durations;
  for (std::size_t row = 0; row < starts.row_count(); ++row) {
    const Value dur = starts.at(row, "dur");
    const Value type = starts.at(row, "type");
    if (dur.is_null()) continue;
    durations[starts.at(row, "package").text() + (type.is_null() ? "" : " " + type.text())].push_back(
        dur.real());
  }
  for (const auto& [name, all] : durations) timings[{"start", name}] = median_of(all);
}

/// Runs share names but not pids. Of processes with one name, the one that drew the most counts.
void add_frame_times(const Table& statistics, Timings& timings) {
  std::map<std::string, std::int64_t> most_frames;
  for (std::size_t row = 0; row < statistics.row_count(); ++row) {
    const Value process = statistics.at(row, "process_name");
    const std::string name = process.is_null() ? "unknown process" : process.text();
    const std::int64_t frames = statistics.at(row, "frames").integer();
    if (frames <= most_frames[name]) continue;
    most_frames[name] = frames;
    for (const int percent : frame_percentiles) {
      timings[{"frames", fmt::format("{} p{}", name, percent)}] =
          statistics.at(row, fmt::format("p{}_dur", percent)).real();
    }
  }
}

void add_call_times(const profiles::CallTree& tree, const std::string& zone, Timings& timings) {
  const NamePattern pattern(zone);
  profiles::Spread spread;
  for (profiles::CallTree::Id id = 1; id <= tree.path_count(); ++id) {
    if (pattern.matches(tree[id].name)) spread.merge(tree[id].measures.spread);
  }
  for (const int percent : frame_percentiles) {
    if (const auto duration = spread.percentile(percent))
      timings[{"frames", fmt::format("{} p{}", zone, percent)}] = static_cast<double>(*duration);
  }
}

}  // namespace

std::map<TimingKey, double> timings_of(const LoadedProfile& profile, const profiles::CallTree& tree,
                                       const DiffOptions& options) {
  Timings timings;
  if (profile.model && options.filter.names.empty()) {
    Explainer explainer(*profile.model);
    add_start_times(startups_table(explainer, options.filter), timings);
    // A program's own frames are zones, which the gate tells from a busy machine; `--per` asks for their
    // times.
    const Table frames = frames_table(explainer, options.filter);
    std::vector<std::uint32_t> of_android;
    for (std::uint32_t row = 0; row < frames.row_count(); ++row) {
      if (frames.at(row, "source") != Value("zone")) of_android.push_back(row);
    }
    add_frame_times(frame_statistics(frames.with_rows(of_android)), timings);
  }
  if (options.rules.per) add_call_times(tree, *options.rules.per, timings);
  return timings;
}

}  // namespace zonetrace::trace::diffing
