#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "trace/export/kernel_events.hpp"

namespace zonetrace::trace::exporting {

/// Finds the slice or counter sample that each kernel event made or ended, which the model does not store.
/// It must be shown, in order, every such event from some time on.
class EventRows {
 public:
  explicit EventRows(const Model& model);

  /// `none` for an event that is of no slice, or ends one that began earlier. All four events of a binder
  /// call give the caller's slice.
  RowId slice_of(const KernelEvent& event, const Event::Detail& detail);
  /// For an event whose detail is a counter.
  RowId next_sample(Timestamp ts);

 private:
  enum class Pairing { thread, by_name, by_track, work, binder };
  using Key = std::tuple<Pairing, std::int64_t, std::int64_t, std::int64_t>;

  RowId next_slice(Timestamp ts);
  RowId begin(const Key& key, RowId slice);
  RowId end(const Key& key);
  RowId binder_slice(const KernelEvent& event, const Event::Detail& detail);

  const Model& model_;
  const std::vector<bool> from_app_;
  RowId next_slice_ = 0;
  RowId next_sample_ = 0;
  /// The innermost open slice of each key, and for each slice the one that it hides.
  std::map<Key, RowId> open_;
  FlatMap<RowId> hidden_;
  /// By transaction id.
  FlatMap<std::int64_t> calls_;
  FlatMap<std::int64_t> replies_;
};

}  // namespace zonetrace::trace::exporting
