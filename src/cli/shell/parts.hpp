#pragma once

#include <string_view>
#include <vector>

#include "zonetrace/table.hpp"

namespace zonetrace::cli {

struct Part {
  std::string_view name;
  const Table& table;
};

/// Writes several tables as one document. `json` is an object of arrays, `jsonl` gives each row a `part`,
/// and `csv` has one line a cell: part, row, name, value.
Result<void> write_parts(const std::vector<Part>& parts, Format format, const TextSink& sink);

}  // namespace zonetrace::cli
