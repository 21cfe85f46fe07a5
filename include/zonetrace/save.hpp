#pragma once

#include <functional>
#include <string>
#include <vector>

#include "zonetrace/table.hpp"

namespace zonetrace {

struct SaveOptions {
  /// If any are given, a path whose ending stands for another format is refused. The names are those of
  /// `--format`, such as "csv", "html" and "perfetto". An ending such as ".txt" stands for none.
  std::vector<std::string> formats;
  /// The files that the content is made from. None is replaced, under whatever name or link.
  std::vector<std::string> inputs;
};

/// Writes what `produce` gives to its sink, as `-o` does: whole or, after any error, not at all. A read-only
/// file is refused. All refusals come before `produce` is called.
Result<void> save_file(const std::string& path, const std::function<Result<void>(const TextSink&)>& produce,
                       const SaveOptions& options = {});

}  // namespace zonetrace
