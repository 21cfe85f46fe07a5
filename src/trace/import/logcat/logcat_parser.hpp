#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "trace/import/logcat/logcat_lines.hpp"
#include "trace/import/text/memo.hpp"
#include "trace/import/text/window_parser.hpp"

namespace zonetrace::trace::logcat {

/// A line's Fields, but for its message.
struct Writer {
  std::int32_t pid = no_id;
  std::int32_t tid = no_id;
  StringId tag = none;
  StringId process = none;
  std::int16_t zone = 0;
  bool has_zone = false;
  char priority = 'I';
  bool may_name_a_process = false;

  bool operator==(const Writer&) const = default;
};
std::uint64_t hash_of(const Writer& writer);

/// Numbers the writers of one log. Safe from any thread, and so the numbers are in no lasting order.
class Writers {
 public:
  explicit Writers(StringPool& strings) : strings_(strings) {}

  std::uint32_t id_of(const Fields& fields);
  Writer operator[](std::uint32_t id) const;

 private:
  StringPool& strings_;
  mutable std::mutex mutex_;
  std::vector<Writer> writers_;
  FlatMap<Writer> ids_;
};

struct ParsedLine {
  enum class Kind : std::uint8_t {
    message,
    heading,
    /// More of the message before it.
    continuation,
    blank,
    other,
  };

  Timestamp ts;
  PayloadRef text;
  std::uint32_t writer;
  Kind kind;
  /// Its text is the next of ParsedWindow::kept, because it has to be looked at in the file's order.
  bool is_kept;
};

/// One for each line of a window.
struct ParsedWindow {
  std::vector<ParsedLine> lines;
  std::string kept;
  bool ends_in_line_feed = true;
};

/// One for each thread; windows are independent of each other.
class Parser {
 public:
  Parser(Layout layout, Writers& writers) : layout_(layout), writers_(writers) {}

  void parse(const Window& window, ParsedWindow& out);

 private:
  struct KnownFields {
    std::uint32_t writer = none;
    std::uint16_t message_offset = 0;
    bool may_name_a_process = false;
  };

  /// False if the line has to be read with care. Else `line` is left as its message.
  bool parse_usual_line(std::string_view& line, ParsedLine& out);
  void parse_any_line(std::string_view& line, ParsedLine& out);
  bool read_second(std::string_view line);
  KnownFields decode_fields(std::string_view text);

  const Layout layout_;
  Writers& writers_;
  Memo<KnownFields, 64> fields_;
  /// The start of the last line, up to the fraction of its time, and the mask of that.
  std::array<std::uint64_t, 3> second_text_{};
  std::array<std::uint64_t, 3> second_mask_{};
  std::size_t second_size_ = 0;
  Timestamp second_ = 0;
};

}  // namespace zonetrace::trace::logcat
