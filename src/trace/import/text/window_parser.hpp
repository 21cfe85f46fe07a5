#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/text/line_layout.hpp"

namespace zonetrace::trace {

inline constexpr std::size_t line_size_limit = (std::size_t{1} << PayloadRef::size_bits) - 1;

/// Whole lines of a trace, in a buffer with scan::padding. Only the trace's last line may lack its line feed.
struct Window {
  std::string_view text;
  std::uint64_t offset = 0;
};

/// A line that is no ordinary event. What it means can depend on the lines before it, so it is read later.
struct SideLine {
  enum class Kind : std::uint8_t { other, gap, malformed, cut_off, too_long };

  Kind kind;
  /// Both count from the window's start.
  std::uint32_t line;
  std::size_t events_before;
  std::string text;
};

/// What one window holds. Reused, so events need no new memory once it has grown.
struct Batch {
  std::vector<Event> events;
  std::vector<SideLine> side_lines;
  std::uint32_t lines = 0;
  std::uint32_t stack_lines = 0;
  std::uint32_t function_lines = 0;
  bool has_ticks = false;

  void set_aside(SideLine::Kind kind, std::string_view line, std::uint32_t number) {
    constexpr std::size_t longest_kept = 1024;
    side_lines.push_back({kind, number, events.size(), std::string(line.substr(0, longest_kept))});
  }
};

/// A line such as `CPU:2 [LOST 60 EVENTS]`.
struct LossNotice {
  CpuId cpu;
  std::optional<std::int64_t> events;
};
std::optional<LossNotice> read_loss_notice(std::string_view line);

/// Splits windows into lines and decodes them. One for each thread; windows are independent of each other.
using WindowParser = std::function<void(const Window& window, Batch& batch)>;
/// Lines of the function tracer have no event name. With `keep_functions` they become `function` events.
WindowParser window_parser(Model& model, bool keep_functions);

}  // namespace zonetrace::trace
