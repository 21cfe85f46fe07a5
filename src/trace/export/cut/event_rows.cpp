#include "trace/export/cut/event_rows.hpp"

#include "trace/export/steps.hpp"

namespace zonetrace::trace::exporting {

EventRows::EventRows(const Model& model, const Choice& choice)
    : model_(model), choice_(choice), from_app_(app_slices_of(model)) {}

// Rows were made in the order of their events.
RowId EventRows::next_slice(Timestamp ts) {
  const auto& times = model_.slices.ts;
  while (next_slice_ < times.size() && (times[next_slice_] < ts || from_app_[next_slice_])) ++next_slice_;
  return next_slice_ < times.size() && times[next_slice_] == ts ? next_slice_++ : none;
}

RowId EventRows::next_sample(Timestamp ts, std::int64_t value) {
  const auto& times = model_.counters.ts;
  while (next_sample_ < times.size() &&
         (times[next_sample_] < ts || model_.counter_track(next_sample_).from_app))
    ++next_sample_;
  const bool is_it = next_sample_ < times.size() && times[next_sample_] == ts &&
                     model_.counters.value[next_sample_] == value;
  return is_it ? next_sample_++ : none;
}

std::optional<bool> EventRows::is_chosen(const KernelEvent& source) {
  // This builder sees no births or deaths, so a thread goes by an id that is never reused.
  Event event{.ts = source.ts,
              .task = {source.utid == none ? no_id : static_cast<std::int32_t>(source.utid + 1), none},
              .tgid = no_id,
              .cpu = source.cpu};
  decoder_.decode_unpadded(*source.type, source.payload, event);
  if (std::holds_alternative<std::monostate>(event.detail)) return std::nullopt;
  if (const auto value = event::value_of(event.detail)) {
    const RowId sample = next_sample(event.ts, *value);
    if (!std::holds_alternative<event::MemoryCounter>(event.detail))
      return sample != none && choice_.counters[sample];
    if (sample == none) return std::nullopt;
    // A thread that is gone before the cut would seem to live on, and own a memory that is another's by then.
    return choice_.counters[sample] && model_.threads[source.utid].last_ts >= choice_.range.from;
  }
  const RowId slice = builder_.add_and_find_slice(event);
  if (slice == slices_.size()) slices_.push_back(next_slice(event.ts));
  return slice != none && slices_[slice] != none && choice_.slices[slices_[slice]];
}

}  // namespace zonetrace::trace::exporting
