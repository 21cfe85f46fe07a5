#pragma once

#include <memory>

#include "trace/import/builder/builder.hpp"
#include "trace/import/builder/event_sorter.hpp"
#include "trace/import/common/format.hpp"
#include "trace/import/text/stored_text.hpp"

namespace zonetrace::trace {

/// Events of another format that were recorded together with ftrace text. By default there are none.
class OtherEvents {
 public:
  virtual ~OtherEvents() = default;
  /// Asked once the text has ended. Text with no event of its own is refused unless there are others.
  virtual bool empty() const { return true; }
  /// A model that knows their strings.
  virtual std::unique_ptr<Model> new_model() const { return std::make_unique<Model>(); }
  virtual void merge_into(Builder&) const {}
};

/// ftrace text, which is kept so that it can be read more than once.
class FtraceText {
 public:
  explicit FtraceText(TraceBytes bytes);
  std::unique_ptr<Model> read(const OtherEvents& others = {});

 private:
  class Pass;

  TraceBytes bytes_;
  const bool keep_functions_;
  std::size_t events_held_ = EventSorter::hold_few;
  /// A stream's text is put here by the first pass.
  std::shared_ptr<StoredText> stored_;
};

}  // namespace zonetrace::trace
