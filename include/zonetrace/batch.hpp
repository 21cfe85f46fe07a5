#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/trace.hpp"

namespace zonetrace {

/// Replaces each folder by the files under it, at any depth and in the order of their names. Hidden files and
/// folders are left out. A folder with no file is an error; other paths stay as they are, found or not.
Result<std::vector<std::string>> find_traces(const std::vector<std::string>& paths);

struct BatchOptions {
  Filter filter;
  std::vector<Value> parameters;
  /// `threads` is shared among the files, and no more traces than that are in memory at once. 0 takes all
  /// cores. `progress` is not called.
  LoadOptions load;
  /// In place of `parameters`, for a query with `:name`s.
  std::optional<NamedValues> named_parameters;
};

/// What one file of a batch gave.
struct BatchAnswer {
  std::string path;
  /// query_each() puts the column `trace` in front. An error names the file.
  Result<Table> rows;
  /// As Trace::warnings().
  std::vector<std::string> warnings;
};

/// Asks each file one query, on all cores. `take` gets the answers on the calling thread, in the order of
/// `paths`, and can end the batch with an error. A bad file costs only its own rows; SQL or a filter that no
/// trace could answer fails before any is read.
Result<void> query_each(const std::vector<std::string>& paths, std::string_view sql,
                        const BatchOptions& options, const std::function<Result<void>(BatchAnswer)>& take);

/// Called on several threads at once.
using BatchQuestion = std::function<Result<Table>(const Trace& trace, const std::string& path)>;

/// As query_each(), for a question that is no SQL. The rows are copied, so they keep no trace in memory. If
/// `question` throws, the batch ends and the exception reaches the caller.
Result<void> ask_each(const std::vector<std::string>& paths, const BatchQuestion& question,
                      const LoadOptions& load, const std::function<Result<void>(BatchAnswer)>& take);

}  // namespace zonetrace
