#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/builder/event.hpp"
#include "trace/import/text/fraction.hpp"
#include "trace/import/text/line_layout.hpp"
#include "trace/import/text/memo.hpp"
#include "trace/import/text/payload_decoder.hpp"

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
class WindowParser {
 public:
  /// Lines of the function tracer have no event name. With `keep_functions` they become `function` events.
  WindowParser(Model& model, bool keep_functions);

  void parse(const Window& window, Batch& batch);

 private:
  struct KnownTask {
    Task task{no_id, none};
    std::int32_t tgid = no_id;
  };

  struct EventKind {
    std::uint16_t id = 0;
    /// Its EventType::index.
    std::uint16_t type = 0;
    bool plain = false;
  };

  enum class Outcome { event, skipped, no_event };

  struct Undecoded {
    std::uint32_t event;
    std::uint32_t line;
  };
  /// By a payload's first letter, which tells the kinds of marker apart.
  static constexpr std::size_t groups_per_type = 8;

  void parse_line(std::string_view line);
  bool find_anchors(std::string_view line);
  bool take_usual_head(std::string_view& line, Event& event);
  bool take_any_head(std::string_view& line, Event& event);
  Outcome read_body(std::string_view body, Event& event);
  Outcome read_unusual_body(std::string_view body, Event& event);
  Outcome finish_event(const EventKind& kind, std::string_view payload, Event& event);
  void read_other_line(std::string_view line, std::uint32_t number);
  void decode_payloads();
  void reject_payload(std::uint32_t number);
  KnownTask known_task(const TaskColumn& column);
  EventKind kind_named(std::string_view name);

  Model& model_;
  const bool keep_functions_;
  PayloadDecoder decoder_;
  Memo<KnownTask, 48> tasks_;
  /// With whole seconds, or `no_time` if the text is no stamp.
  Memo<Stamp, 32> stamps_;
  Memo<EventKind, 32> kinds_;
  Memo<StringId, 16> task_names_;
  std::vector<std::uint32_t> line_ends_;
  std::size_t whole_lines_ = 0;
  std::vector<std::vector<Undecoded>> undecoded_{kernel::types_with_meaning().size() * groups_per_type};
  /// Where the last line had the `[` of its CPU and the `.` of its time.
  std::size_t bracket_ = 0;
  std::size_t point_ = 0;
  std::size_t fraction_size_ = fraction::micro_size;
  const Window* window_ = nullptr;
  Batch* batch_ = nullptr;
};

}  // namespace zonetrace::trace
