#pragma once

#include <optional>
#include <string>

#include "zonetrace/trace.hpp"

// What the commands `summary`, `why`, `cpu` and `tuner` print.
namespace zonetrace {

/// For a person to read; of `options`, the width and colour count. The text calls the trace `path`, also in
/// the commands that it suggests. Unless `everything`, a page with findings is cut down to about one screen.
Result<std::string> to_string(const Summary& summary, const std::string& path,
                              const WriteOptions& options = {}, bool everything = false);

/// For each subject a sentence, the causes with bars, the chain of wakers and what was not typical. Unless
/// `every_cause`, the smallest causes share a row.
Result<std::string> to_string(const Explanation& explanation, const WriteOptions& options = {},
                              bool every_cause = false);

/// Rows of the trace's table `log`, as logcat prints them and safe for a terminal. Of `options`, the colour
/// counts.
Result<void> write_log(const Trace& trace, const Table& rows, const WriteOptions& options,
                       const TextSink& sink);

/// Each table's notes say why cells of it are NULL.
struct CpuTables {
  Table cpus;
  Table features;
  Table caches;
};

/// Of this machine, or of another's files: a folder, a dump, which may be compressed, or /proc/cpuinfo alone.
Result<CpuTables> cpu_tables(const std::optional<std::string>& root = {});

/// A row for each option that has run in each context of the tuners that this file holds.
Result<Table> tuner_table(const std::string& path);

}  // namespace zonetrace
