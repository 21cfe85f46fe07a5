#include "trace/export/cut/event_rows.hpp"

#include "trace/export/steps.hpp"

namespace zonetrace::trace::exporting {

EventRows::EventRows(const Model& model) : model_(model), from_app_(app_slices_of(model)) {}

// Rows were made in the order of their events.
RowId EventRows::next_slice(Timestamp ts) {
  const auto& times = model_.slices.ts;
  while (next_slice_ < times.size() && (times[next_slice_] < ts || from_app_[next_slice_])) ++next_slice_;
  return next_slice_ < times.size() && times[next_slice_] == ts ? next_slice_++ : none;
}

RowId EventRows::next_sample(Timestamp ts) {
  const auto& times = model_.counters.ts;
  while (next_sample_ < times.size() &&
         (times[next_sample_] < ts || model_.counter_track(next_sample_).from_app))
    ++next_sample_;
  return next_sample_ < times.size() && times[next_sample_] == ts ? next_sample_++ : none;
}

RowId EventRows::begin(const Key& key, RowId slice) {
  if (slice == none) return none;
  const auto [entry, is_first] = open_.try_emplace(key, slice);
  if (!is_first) hidden_.put(slice, std::exchange(entry->second, slice));
  return slice;
}

RowId EventRows::end(const Key& key) {
  const auto entry = open_.find(key);
  if (entry == open_.end()) return none;
  const RowId slice = entry->second;
  entry->second = hidden_.take(slice);
  if (entry->second == none) open_.erase(entry);
  return slice;
}

RowId EventRows::binder_slice(const KernelEvent& event, const Event::Detail& detail) {
  using Kind = event::BinderSend::Kind;
  const Key handling{Pairing::binder, event.utid, 0, 0};
  if (const auto* send = std::get_if<event::BinderSend>(&detail)) {
    const bool replies = send->kind == Kind::reply;
    const RowId call = replies ? end(handling) : next_slice(event.ts);
    if (call != none) (replies ? replies_ : calls_).put(send->id, call);
    return call;
  }
  const auto* receive = std::get_if<event::BinderReceive>(&detail);
  if (receive == nullptr) return none;
  const RowId call = calls_.take(receive->id);
  if (call == none) return replies_.take(receive->id);
  next_slice(event.ts);
  const bool one_way = model_.strings[model_.slices.name[call]].ends_with("async");
  return one_way ? call : begin(handling, call);
}

RowId EventRows::slice_of(const KernelEvent& event, const Event::Detail& detail) {
  const auto step = [&](const Key& key, bool begins) {
    return begins ? begin(key, next_slice(event.ts)) : end(key);
  };
  const bool begins = std::holds_alternative<event::Begin>(detail);
  if (begins || std::holds_alternative<event::End>(detail))
    return step({Pairing::thread, event.utid, 0, 0}, begins);
  if (std::holds_alternative<event::Instant>(detail)) return next_slice(event.ts);
  if (const auto* async = std::get_if<event::Async>(&detail)) {
    return step(async->track == none ? Key{Pairing::by_name, async->pid, async->name, async->cookie}
                                     : Key{Pairing::by_track, async->pid, async->track, async->cookie},
                async->begins);
  }
  if (const auto* work = std::get_if<event::KernelWork>(&detail)) {
    const bool of_thread = work->kind == event::KernelWork::Kind::workqueue;
    return step({Pairing::work, of_thread ? event.utid : event.cpu, static_cast<int>(work->kind), 0},
                work->begins);
  }
  return binder_slice(event, detail);
}

}  // namespace zonetrace::trace::exporting
