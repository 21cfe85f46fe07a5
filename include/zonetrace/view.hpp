#pragma once

#include <cstdint>
#include <string>

#include "zonetrace/compare.hpp"
#include "zonetrace/convert.hpp"
#include "zonetrace/profile.hpp"
#include "zonetrace/trace.hpp"

// One HTML page that needs no other file and makes no request. Each function writes it piece by piece, and an
// error from the sink ends it.
namespace zonetrace {

struct ViewOptions {
  /// In the page's top bar and the browser's tab.
  std::string title = "zonetrace";
  /// A trace with more is refused, with advice on cutting it. A program's own slices, counter values and
  /// stack samples count as events.
  std::uint64_t max_events = 10'000'000;
  /// As in CutOptions.
  bool keep_names = false;
  bool keep_arguments = false;
};

/// The summary, the timeline and every slice's explanation, of the trace or with a filter of its cut.
/// Trace::load() reads the page back.
Result<void> write_page(const Trace& trace, const TextSink& sink, const ViewOptions& options = {},
                        const Filter& filter = {});

/// A flame graph over top-down and bottom-up tables.
Result<void> write_page(const Profile& profile, const TextSink& sink, const ViewOptions& options = {});

/// The same, coloured by change.
Result<void> write_page(const Comparison& comparison, const TextSink& sink, const ViewOptions& options = {});

/// A trace's page or a profile's, whichever the run is. `zones` filters it and weighs its flame graph.
Result<Conversion> write_page(const Run& run, const TextSink& sink, const ViewOptions& options = {},
                              const ZoneOptions& zones = {});

}  // namespace zonetrace
