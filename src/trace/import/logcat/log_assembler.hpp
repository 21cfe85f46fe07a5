#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "trace/import/builder/per_id.hpp"
#include "trace/import/common/format.hpp"
#include "trace/import/logcat/bugreport.hpp"
#include "trace/import/logcat/log_origins.hpp"
#include "trace/import/logcat/log_rows.hpp"
#include "trace/import/text/side_lines.hpp"

namespace zonetrace::trace::logcat {

/// Makes a model of parsed lines. All that depends on the lines before one happens here.
class LogAssembler {
 public:
  /// `report` may be filled while the text is read.
  LogAssembler(Model& model, Layout layout, const Writers& writers, const Bugreport& report)
      : model_(model), layout_(layout), writers_(writers), report_(report), clock_(layout, report.clock) {}

  /// Windows come in the file's order.
  void add(const ParsedWindow& window);
  void finish(std::string_view format, const ContainerReport& containers);

 private:
  /// The origin of a writer's last line.
  struct LastOrigin {
    BufferTracker::Claim claim;
    std::uint32_t origin = none;
    Timestamp zone_shift = 0;
  };

  struct TimedName {
    Timestamp ts;
    StatedName name;
  };

  void begin_message(const ParsedLine& line);
  void find_origin(std::uint32_t writer, BufferTracker::Claim claim, LastOrigin& last);
  void add_row(PayloadRef message);
  void end_message();
  void add_unusual(const ParsedLine& line, std::string_view text, bool is_whole);
  void note_process(std::string_view message);
  std::vector<StatedName> names_by_row();

  Model& model_;
  const Layout layout_;
  const Writers& writers_;
  const Bugreport& report_;
  Builder builder_{model_};
  SideLineReader side_lines_{model_, builder_};
  LogClock clock_;
  BufferTracker buffers_;
  SortedLog sorted_{model_.log};
  Batch batch_;
  std::vector<LogRow> rows_;
  std::size_t row_count_ = 0;
  PerId<LastOrigin> last_origins_;
  std::vector<StatedOrigin> origins_;
  /// By the writer and the claim.
  FlatMap<std::uint64_t> origin_ids_;
  std::vector<TimedName> names_;
  /// The time and the origin of the message that further lines would continue.
  Timestamp message_ts_ = 0;
  std::uint32_t message_origin_ = none;
  std::int64_t blanks_ = 0;
  bool awaits_text_ = false;
  bool has_messages_ = false;
};

}  // namespace zonetrace::trace::logcat
