#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "trace/import/common/format.hpp"
#include "trace/import/text/payload_decoder.hpp"
#include "trace/import/text/side_lines.hpp"
#include "trace/import/text/stored_text.hpp"
#include "trace/import/text/windows.hpp"

namespace zonetrace::trace {

/// Seconds with a fraction, as in `14186.690000`.
std::optional<Timestamp> read_seconds(std::string_view text);

/// Text whose lines depend on those before them, on its way into a model. Headers, prompts and damage are
/// accounted for as in ftrace text.
class LineImport {
 public:
  explicit LineImport(TraceBytes& bytes);

  Model& model() { return *model_; }
  Builder& builder() { return builder_; }

  /// The next line, without blanks at its end. Valid until the next call.
  std::optional<std::string_view> next_line();
  /// False for a last line that has no line end.
  bool line_is_whole() const { return whole_; }
  /// From here on, other text is damage and no title.
  void note_record() { has_records_ = true; }
  /// The line is not one of the format's own.
  void set_aside(SideLine::Kind kind = SideLine::Kind::other);

  void describe(Event& event, std::string_view name, std::string_view payload);
  /// Sets the detail too. False if the payload lacks what its kind needs.
  bool decode(Event& event, std::string_view name, std::string_view payload);

  /// Sorts both lists; events with equal times keep their order.
  std::unique_ptr<Model> finish(std::string_view format, std::vector<Event> events,
                                std::vector<AppEvent> samples = {}, std::span<const ListedTask> listing = {});

 private:
  TraceBytes& bytes_;
  std::unique_ptr<Model> model_ = std::make_unique<Model>();
  Builder builder_{*model_};
  SideLineReader side_lines_{*model_, builder_};
  PayloadDecoder decoder_{model_->strings};
  PayloadStore payloads_;
  std::unique_ptr<WindowSource> windows_;
  WindowBuffer buffer_;
  Batch batch_;
  std::string_view unread_;
  std::string_view line_;
  bool whole_ = true;
  bool has_records_ = false;
};

}  // namespace zonetrace::trace
