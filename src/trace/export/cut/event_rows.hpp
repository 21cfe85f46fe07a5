#pragma once

#include <optional>
#include <vector>

#include "trace/export/cut/choice.hpp"
#include "trace/export/kernel_events.hpp"
#include "trace/import/builder/builder.hpp"

namespace zonetrace::trace::exporting {

/// Finds the slice or counter sample that each kernel event made or ended. A model does not store that, so a
/// builder of its own pairs the events again. It must be shown, in order, every such event from some time on.
class EventRows {
 public:
  EventRows(const Model& model, const Choice& choice);

  /// Whether the event's row is chosen. Empty for an event that is of no row, such as a marker of free text.
  std::optional<bool> is_chosen(const KernelEvent& event);

 private:
  RowId next_slice(Timestamp ts);
  RowId next_sample(Timestamp ts, std::int64_t value);

  const Model& model_;
  const Choice& choice_;
  const std::vector<bool> from_app_;
  Model rebuilt_;
  Builder builder_{rebuilt_};
  PayloadDecoder decoder_{rebuilt_.strings};
  /// For each slice of `rebuilt_`, the model's.
  std::vector<RowId> slices_;
  RowId next_slice_ = 0;
  RowId next_sample_ = 0;
};

}  // namespace zonetrace::trace::exporting
