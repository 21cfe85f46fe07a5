#pragma once

#include <string_view>

#include "trace/model/words.hpp"
#include "trace/record/record.hpp"

// What the recorder needs to know of the lines that `monitor --counters` writes.
namespace zonetrace::record {

inline constexpr std::string_view end_of_samples = "# zonetrace sampling: ends";

inline void warn_of_missing_counters(std::string_view lines, const Request& request) {
  while (!lines.empty()) {
    std::string_view line = trace::take_until(lines, '\n');
    if (!trace::skip_prefix(line, "# zonetrace note: missing_counters ")) continue;
    trace::take_word(line);
    request.tell("warning", line);
  }
}

}  // namespace zonetrace::record
