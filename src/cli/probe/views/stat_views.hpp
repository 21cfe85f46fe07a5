#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "zonetrace/counters.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::cli::probe {

/// One counter, over one interval or some runs.
struct StatRow {
  std::string name;
  counters::Unit unit = counters::Unit::count;
  /// Of the runs in which it was counted.
  std::vector<double> values;
  /// The least among those.
  double share = 1;
  /// Of the last run in which it was not.
  std::string reason, remedy;
};

struct StatRows {
  std::vector<StatRow> rows;
  /// Set for an interval: nanoseconds from the start to its end.
  std::optional<std::int64_t> ts;
  /// Whether the spread over the runs is shown.
  bool repeated = false;

  void add_run(std::span<const counters::Reading> readings);
};

Table stat_table(const StatRows& stats);

/// Many counters are missing for one reason, which is given once, below them.
class Footnotes {
 public:
  /// "[1]".
  std::string mark(const std::string& reason, const std::string& remedy);
  /// Those that were marked since the last call.
  std::string take_text();

 private:
  std::vector<std::pair<std::string, std::string>> notes_;
  std::size_t shown_ = 0;
};

/// For people.
std::string stat_page(const StatRows& stats, Footnotes& footnotes, bool colour);

Table catalog_table(std::span<const counters::Counter> counters);
/// For people: the providers, then those counters.
std::string catalog_page(const counters::Catalog& catalog, bool colour);

/// "1,204", "41.2 ms", "2.40 GHz", "97.5%".
std::string format_amount(double value, counters::Unit unit);

}  // namespace zonetrace::cli::probe
