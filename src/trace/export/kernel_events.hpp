#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/text/payload_decoder.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace::exporting {

/// A row of `event`, or one that is made up, in the words of today's kernels.
struct KernelEvent {
  Timestamp ts = 0;
  CpuId cpu = 0;
  /// `none` is written as the idle thread, but see lacks_waker().
  Utid utid = none;
  Context context = Context::unknown;
  std::string_view name;
  std::string_view payload;
  const kernel::EventType* type = &kernel::undeclared();

  /// Here the idle thread would say that an interrupt did it.
  bool lacks_waker() const { return utid == none && type->wakes(); }
};

inline std::int32_t tid_or_idle(const Model& m, Utid utid) { return utid == none ? 0 : m.threads[utid].tid; }

inline std::int32_t pid_or(const Model& m, Upid upid, std::int32_t unknown) {
  return upid == none ? unknown : m.processes[upid].pid;
}

/// Gives the rows of `event`, with the forms of trace-cmd and of old kernels, which few other tools read,
/// put right.
class KernelEvents {
 public:
  explicit KernelEvents(const Model& model);

  /// Its text lasts until the next call.
  KernelEvent read(RowId row);
  /// What the last event that was read means.
  Event::Detail decode(const KernelEvent& event);
  /// Its fields, which last until the next call.
  kernel::Values& fields(const KernelEvent& event);
  /// Of a name or a task in such a detail.
  std::string_view text(StringId name) const { return strings_[name]; }
  std::string_view name_of(Task task) const { return task.name == none ? "<...>" : strings_[task.name]; }
  const kernel::EventType& type_of_row(RowId row) const { return *types_[model_.events.kind[row]]; }

 private:
  void restate_switch(const KernelEvent& event);
  void restate_wake(const KernelEvent& event);
  void restate_new_task(const KernelEvent& event);
  void restate_marker(KernelEvent& event);
  void reprint(const KernelEvent& event);

  const Model& model_;
  /// By Event::kind.
  std::vector<const kernel::EventType*> types_;
  kernel::Values values_;
  std::string text_;
  StringPool strings_;
  PayloadDecoder decoder_{strings_};
  /// By time and tid. Some kernels spell "parked" as others do "dead", and only the model has settled it.
  std::set<std::pair<Timestamp, std::int32_t>> parkings_;
};

/// Calls `on_event(row)` for each row of `event`, and `on_gap(gap)` where each gap stands among them.
template <class OnEvent, class OnGap>
void for_each_event_and_gap(const Model& m, OnEvent on_event, OnGap on_gap) {
  RowId row = 0;
  for (const LossMark& gap : m.loss_marks) {
    for (; row < gap.before; ++row) on_event(row);
    on_gap(gap);
  }
  for (; row < m.events.ts.size(); ++row) on_event(row);
}

}  // namespace zonetrace::trace::exporting
