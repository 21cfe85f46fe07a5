#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/model/column_array.hpp"
#include "trace/model/payloads.hpp"
#include "trace/model/string_pool.hpp"
#include "trace/model/time_column.hpp"

namespace zonetrace::trace {

/// From verbose to fatal.
inline constexpr std::string_view log_priorities = "VDIWEF";
/// By their numbers in liblog (android/log.h), which are also Perfetto's.
inline constexpr std::string_view log_buffers[] = {"main",  "radio", "events",   "system",
                                                   "crash", "stats", "security", "kernel"};
/// The thread of a line that names only its process.
inline constexpr std::int32_t unstated_tid = -2;

/// All but the time and the text of a line. A log has few of these, and millions of lines.
struct LogOrigin {
  std::uint32_t utid = none;
  StringId priority = none;
  StringId tag = none;
  StringId buffer = none;
};

struct LogColumns {
  ColumnArray<Timestamp> ts;
  ColumnArray<std::uint32_t> origin;
  ColumnArray<PayloadRef> message;
  std::vector<LogOrigin> origins;
  /// The logcat text that the messages lie in. Without it, they lie in `held`.
  std::shared_ptr<const Payloads> text;
  std::string held;

  std::size_t size() const { return ts.size(); }
  const LogOrigin& origin_of(std::size_t row) const { return origins[origin[row]]; }
  /// Empty if the file can no longer be read, which Model::payloads then says.
  std::string_view message_of(std::size_t row, std::string& scratch) const {
    if (text) return text->read(message[row], scratch).value_or("");
    return std::string_view(held).substr(message[row].offset(), message[row].size());
  }
  /// Android cuts a message at 4 KiB, far below what this keeps of it.
  void hold_message(std::string_view whole) {
    const std::string_view kept = whole.substr(0, (std::size_t{1} << PayloadRef::size_bits) - 1);
    message.push_back({held.size(), kept.size()});
    held += kept;
  }
};

}  // namespace zonetrace::trace
