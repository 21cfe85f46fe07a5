#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "zonetrace/profile.hpp"
#include "zonetrace/trace.hpp"

// Where the time lives, and what changed: the commands `hotspots` and `diff`.
namespace zonetrace {

/// One run of a program.
struct Run {
  /// A path may name a saved profile, folded stacks or a trace.
  std::variant<std::string, Trace, Profile> source;
  /// For messages; by default the path, or the run's number.
  std::string name;
};

/// `bytes` is all that a heap profile saw allocated, and `live_bytes` what of that was not freed. `cpu` is
/// the CPU time of slices whose writer measured it, as in a method trace.
enum class ZoneWeight { time, samples, calls, bytes, live_bytes, cpu };
enum class ZoneView { top_down, bottom_up, flat };

/// Which zones count, and how.
struct ZoneOptions {
  /// `names` keeps the zones that match, as the outermost ones, and all that is within them.
  Filter filter;
  /// Of a trace's slices: "thread", "async" or "kernel". With none, those of threads.
  std::vector<std::string> kinds;
  /// Puts each thread's zones under its name.
  bool by_thread = false;
  /// By default, the first that every run has.
  std::optional<ZoneWeight> weight;
  /// Of a trace with stack samples of several events, the one to add up.
  std::optional<std::string> event;
  /// diff() has no `bottom_up`.
  ZoneView view = ZoneView::top_down;
  LoadOptions load;
};

struct HotSpotReport {
  Table table;
  /// Reasons why it may be wrong.
  std::vector<std::string> warnings;
};

/// `min_share` leaves out the rows below this percentage of the whole.
Result<HotSpotReport> hot_spots(const Run& run, const ZoneOptions& options = {}, double min_share = 0);

struct DiffRules {
  /// Divides each run by its calls of this zone, so that runs of different lengths compare.
  std::optional<std::string> per;
  /// The percentage by which a total may grow.
  std::optional<double> fail_above;
  /// A zone below this percentage of the whole on both sides cannot fail.
  double min_share = 1;
  /// Judges runs that lost events too, by what is left of them.
  bool keep_lossy = false;
};

struct SetAside {
  std::string name;
  std::string reason;
};

/// What the gate says. `unknown`: noise, lost events or a call that never ended leave it unable to tell.
enum class Verdict { passed, failed, unknown };

struct Comparison {
  /// First "(all)", then starts and frames, then the zones by their change of self weight.
  Table table;
  /// Empty only if the gate is passed. Else a sentence for each row that grew by more than `fail_above`; or,
  /// if the verdict is unknown, for each reason, with what would settle it.
  std::vector<std::string> failures;
  /// The runs of a set that were lossy, unreadable or empty.
  std::vector<SetAside> set_aside;
  std::vector<std::string> warnings;
  /// Empty without `fail_above`.
  std::optional<Verdict> verdict;
};

/// Compares the zones of two runs.
Result<Comparison> diff(const Run& before, const Run& after, const ZoneOptions& options = {},
                        const DiffRules& rules = {});
/// Compares zones, start times and frame percentiles by their medians over each set, and tells which changes
/// stand out from run-to-run noise. Only those can fail, and a row passes only if its noise hides no such
/// change.
Result<Comparison> diff_sets(const std::vector<Run>& before, const std::vector<Run>& after,
                             const ZoneOptions& options = {}, const DiffRules& rules = {});

}  // namespace zonetrace
