#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/compare.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace {

enum class TraceFormat {
  perfetto,  ///< Protobuf, for Perfetto's UI and trace_processor. It holds the most.
  chrome,    ///< Trace event JSON, for chrome://tracing and the many tools that read it.
  systrace,  ///< The kernel's text, with atrace markers.
  sqlite,    ///< A database of the trace's tables.
};

/// By the names above.
std::optional<TraceFormat> trace_format_named(std::string_view name);
/// By the usual endings, such as ".pftrace", ".json", ".txt" and ".db".
std::optional<TraceFormat> trace_format_of_path(std::string_view path);

struct CutOptions {
  /// Widens the time range to hold the slices that cross its edges. Otherwise they have no duration.
  bool whole_slices = false;
  /// A cut to some processes or threads gives the other apps neutral names, unless this is set.
  bool keep_names = false;
  /// Keeps the arguments of a recorded command, which may hold secrets.
  bool keep_arguments = false;
};

/// A smaller trace: the rows that pass, what was in force at their start, and what `why` needs to explain
/// them, such as all scheduling in their time. It needs nothing of the trace that it came from.
/// Fails if the filter leaves nothing.
Result<Trace> cut(const Trace& trace, const Filter& filter, const CutOptions& options = {});

struct MergeInput {
  Trace trace;
  /// What messages call it.
  std::string name;
  /// Nanoseconds to add to its times. Without it, the clocks that the traces state must tie it to the others.
  std::optional<std::int64_t> offset;
};

/// One timeline, on the clock of the trace that holds the kernel's events; only one may. Its `metadata` says
/// under `merged` how each of the others was placed.
Result<Trace> merge(const std::vector<MergeInput>& inputs);

struct Conversion {
  /// What a person should be told: what the cut changed, and what the format could not hold.
  std::vector<std::string> notes;
  /// Of a Run: reasons why what was made of it may be wrong.
  std::vector<std::string> warnings;
};

/// Writes the trace, or with a filter its cut, piece by piece. An error from the sink ends it.
Result<Conversion> convert(const Trace& trace, TraceFormat format, const TextSink& sink,
                           const Filter& filter = {}, const CutOptions& options = {});
/// Writes the file whole or not at all.
Result<Conversion> convert(const Trace& trace, TraceFormat format, const std::string& path,
                           const Filter& filter = {}, const CutOptions& options = {});

enum class ProfileFormat {
  folded,      ///< Folded stacks, for flamegraph.pl and its kin.
  speedscope,  ///< speedscope's JSON.
  svg,         ///< A flame graph.
  profile,     ///< As Profile::write_json() writes it.
};

/// By the names above.
std::optional<ProfileFormat> profile_format_named(std::string_view name);
/// Ask this before trace_format_of_path(): ".speedscope.json" and ".profile.json" also end in ".json".
std::optional<ProfileFormat> profile_format_of_path(std::string_view path);

struct FlameOptions {
  /// Of time in folded stacks: "ms", "us" or "ns". By default, one that keeps each path's share.
  std::optional<std::string> unit;
  std::string title = "Flame graph";
};

/// Writes the zones of a run. `zones.view` does not count.
Result<Conversion> convert(const Run& run, ProfileFormat format, const TextSink& sink,
                           const ZoneOptions& zones = {}, const FlameOptions& options = {});

}  // namespace zonetrace
