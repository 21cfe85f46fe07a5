#include "trace/analysis/calls/binder_calls.hpp"

#include "trace/kernel/event_text.hpp"
#include "trace/model/base_names.hpp"
#include "trace/model/contention_marker.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// What a thread's slice says of the binder call that it is in or around.
enum class CallClue : std::uint8_t { unread, client_marker, server_marker, work, nothing };

struct InterfaceMarker {
  CallClue clue = CallClue::work;
  /// `IFoo::bar`.
  std::string_view method;

  /// Without a table of names, libbinder and its wrappers put the code where the method belongs.
  bool names_method() const {
    return !method.empty() && !contains(method, "::#") && find_any_case(method, "::unknown") == npos;
  }
};

/// `AIDL::LANGUAGE::IFoo::bar::SIDE` or `HIDL::IFoo::bar::SIDE`. The interface may come with its package.
InterfaceMarker parse_interface_marker(std::string_view name) {
  if (skip_prefix(name, "AIDL::")) {
    take_until(name, ':');
    skip_prefix(name, ":");
  } else if (!skip_prefix(name, "HIDL::") && !name.ends_with("::cppClient") &&
             !name.ends_with("::cppServer")) {
    return {};
  }
  const std::string_view side = take_after_last(name, "::").value_or("");
  name.remove_prefix(name.substr(0, name.find("::")).rfind('.') + 1);
  if (side == "client" || side == "cppClient") return {CallClue::client_marker, name};
  if (side == "server" || side == "cppServer") return {CallClue::server_marker, name};
  return {CallClue::nothing};
}

/// Pairs each transaction with the slices around and within it. Rows are compared in place of times, which
/// may be equal.
class BinderCallFinder {
 public:
  explicit BinderCallFinder(const Model& model) : m_(model) {}

  std::vector<BinderCall> find() && {
    if (!m_.has_event("binder_transaction")) return {};
    for (const Flow& flow : m_.flows) {
      if (m_.slice_track(flow.from).kind == SliceKind::kernel) senders_.put(flow.to, flow.from);
    }
    for (RowId slice = 0; slice < m_.slices.name.size(); ++slice) {
      const SliceTrack& track = m_.slice_track(slice);
      if (track.utid == none) continue;
      if (track.kind == SliceKind::thread) read_marker(slice, threads_[track.utid]);
      if (track.kind == SliceKind::kernel) read_transaction(slice, track.utid);
    }
    return std::move(calls_);
  }

 private:
  struct ThreadState {
    /// It belongs to the thread's next transaction alone.
    RowId client_marker = none;
    /// The calls that it is handling, innermost last.
    std::vector<std::uint32_t> serving;
  };

  void read_transaction(RowId slice, Utid utid) {
    ThreadState& thread = threads_[utid];
    const StringId name = m_.slices.name[slice];
    if (name == call_name_ || name == oneway_name_) {
      RowId marker = std::exchange(thread.client_marker, none);
      if (marker != none && reach_of_slice(m_, marker).to < m_.slices.ts[slice]) marker = none;
      call_of_slice_.put(slice, static_cast<std::uint32_t>(calls_.size()));
      calls_.push_back(
          {.slice = slice, .utid = utid, .oneway = name == oneway_name_, .client_marker = marker});
    } else if (const RowId sender = senders_.find(slice); sender != none) {
      const std::uint32_t call = call_of_slice_.find(sender);
      if (call == none) return;
      calls_[call].server_slice = slice;
      calls_[call].server = utid;
      // The driver gives a thread one-way work only when it has nothing else in hand.
      if (calls_[call].oneway) thread.serving.clear();
      while (!thread.serving.empty() && !is_under_way(calls_[thread.serving.back()], m_.slices.ts[slice]))
        thread.serving.pop_back();
      thread.serving.push_back(call);
    }
  }

  void read_marker(RowId slice, ThreadState& thread) {
    const CallClue clue = clue_of(m_.slices.name[slice]);
    if (clue == CallClue::client_marker) thread.client_marker = slice;
    if (thread.serving.empty() || (clue != CallClue::server_marker && clue != CallClue::work)) return;
    while (!thread.serving.empty() && !is_part_of(calls_[thread.serving.back()], slice, clue))
      thread.serving.pop_back();
    if (thread.serving.empty()) return;

    BinderCall& call = calls_[thread.serving.back()];
    if (clue == CallClue::server_marker) {
      if (call.server_marker == none) call.server_marker = slice;
    } else if (call.server_work == none ||
               m_.slices.dur[slice].bits() > m_.slices.dur[call.server_work].bits()) {
      call.server_work = slice;
    }
  }

  bool is_under_way(const BinderCall& call, Timestamp ts) const {
    return ts < known_part_of_slice(m_, call.server_slice).to;
  }

  bool is_part_of(const BinderCall& call, RowId slice, CallClue clue) const {
    const Timestamp ts = m_.slices.ts[slice];
    if (!call.oneway) return is_under_way(call, ts);
    // Nothing marks the end of one-way work, and the thread may go on to work of its own.
    constexpr std::int64_t longest_lead = 1'000'000;
    const Interval since{m_.slices.ts[call.server_slice], ts};
    if (m_.gap_index.first_hiding_all(since)) return false;
    return since.length() <= longest_lead || (clue == CallClue::server_marker && call.server_marker == none);
  }

  CallClue clue_of(StringId name) {
    if (clues_[name] == CallClue::unread) {
      clues_[name] = parse_contention_marker(m_.strings[name])
                         ? CallClue::nothing
                         : parse_interface_marker(m_.strings[name]).clue;
    }
    return clues_[name];
  }

  const Model& m_;
  const StringId call_name_ = m_.strings.find("binder transaction");
  const StringId oneway_name_ = m_.strings.find("binder transaction async");
  std::vector<CallClue> clues_ = std::vector<CallClue>(m_.strings.size());
  std::vector<ThreadState> threads_ = std::vector<ThreadState>(m_.threads.size());
  FlatMap<RowId> senders_;
  FlatMap<RowId> call_of_slice_;
  std::vector<BinderCall> calls_;
};

/// The codes that every binder object answers are four letters (libs/binder/include/binder/IBinder.h).
std::string name_of_code(std::int64_t code) {
  constexpr std::pair<std::int64_t, std::string_view> common[] = {
      {0x5f504e47, "IBinder::pingBinder"},
      {0x5f444d50, "IBinder::dump"},
      {0x5f434d44, "IBinder::shellCommand"},
      {0x5f4e5446, "IBinder::getInterfaceDescriptor"},
      {0x5f535052, "IBinder::syspropsChanged"}};
  for (const auto& [number, name] : common) {
    if (number == code) return std::string(name);
  }
  return "code " + std::to_string(code);
}

}  // namespace

BinderCalls::BinderCalls(const Model& model)
    : model_(model),
      calls_(BinderCallFinder(model).find()),
      blocking_(calls_.size(), model.threads.size(),
                [&](RowId call) { return calls_[call].oneway ? none : calls_[call].utid; }) {}

Rows BinderCalls::blocking_calls_of(Utid utid, Interval span) const {
  const Rows all = blocking_[utid];
  const auto first_from = [&](Timestamp ts) {
    return std::ranges::partition_point(
        all, [&](RowId call) { return model_.slices.ts[calls_[call].slice] < ts; });
  };
  return {first_from(span.from), first_from(std::max(span.from, span.to))};
}

const BinderCall* BinderCalls::call_at(Utid utid, Timestamp ts) const {
  const Rows begun = blocking_calls_of(utid, {0, ts + 1});
  if (begun.empty()) return nullptr;
  // The server may call back, and that may call out again.
  for (RowId slice = calls_[begun.back()].slice; slice != none; slice = model_.slices.parent[slice]) {
    const BinderCall* call = call_of(slice);
    if (call != nullptr && reach_of_slice(model_, slice).to > ts) return call;
  }
  return nullptr;
}

const BinderCall* BinderCalls::call_of(RowId slice) const {
  const auto found = std::ranges::lower_bound(calls_, slice, {}, &BinderCall::slice);
  return found != calls_.end() && found->slice == slice ? &*found : nullptr;
}

std::string BinderCalls::name_of(const BinderCall& call) const {
  const auto read = [&](RowId marker) {
    return marker == none ? InterfaceMarker{}
                          : parse_interface_marker(model_.strings[model_.slices.name[marker]]);
  };
  const InterfaceMarker markers[] = {read(call.server_marker), read(call.client_marker)};
  for (const InterfaceMarker& marker : markers) {
    if (marker.names_method()) return std::string(marker.method);
  }
  for (const InterfaceMarker& marker : markers) {
    if (!marker.method.empty()) return std::string(marker.method);
  }
  if (call.server_work != none) return std::string(model_.base_names().of(call.server_work));
  const std::optional<std::int64_t> code = address_of(call).code;
  return code ? name_of_code(*code) : "binder transaction";
}

std::string_view BinderCalls::server_name_of(const BinderCall& call) const {
  if (call.server == none) return {};
  const Upid upid = model_.process_of(call.server);
  const StringId process = upid == none ? none : model_.processes[upid].name;
  const StringId name = process != none ? process : model_.threads[call.server].name;
  return name == none ? std::string_view() : model_.strings[name];
}

std::optional<std::int64_t> BinderCalls::server_dur_of(const BinderCall& call) const {
  const RowId slice = call.oneway ? call.server_marker : call.server_slice;
  if (slice == none || !model_.slices.dur[slice].is_known()) return std::nullopt;
  return model_.slices.dur[slice].extent();
}

BinderCalls::Address BinderCalls::address_of(const BinderCall& call) const {
  // With a coarse clock, events share a time. The search is bounded, for a trace in which all do.
  constexpr std::size_t most_searched = 256;
  constexpr std::string_view event_name = "binder_transaction";
  const EventColumns& events = model_.events;
  const Timestamp ts = model_.slices.ts[call.slice];
  std::size_t earlier = 0;
  for (auto at = static_cast<std::size_t>(&call - calls_.data()), left = most_searched;
       at > 0 && left > 0 && model_.slices.ts[calls_[at - 1].slice] == ts; --at, --left)
    earlier += calls_[at - 1].utid == call.utid ? 1 : 0;

  std::string scratch;
  const std::size_t first = events.ts.started_by(ts - 1);
  for (std::size_t row = first;
       row < std::min(first + most_searched, events.ts.size()) && events.ts[row] == ts; ++row) {
    if (events.utid[row] != call.utid || model_.event_names[events.kind[row]] != event_name) continue;
    const auto payload = model_.payloads->read(events.payload[row], scratch);
    if (!payload) break;
    const auto field = [&](std::string_view key) {
      return to_integer<std::int64_t>(kernel::find_field(*payload, key).value_or(""));
    };
    if (field("reply") != 1 && earlier-- == 0) return {field("code"), field("dest_proc")};
  }
  return {};
}

}  // namespace zonetrace::trace
