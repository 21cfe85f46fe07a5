#include "trace/analysis/calls/lock_waits.hpp"

#include <map>

#include "trace/model/names.hpp"

namespace zonetrace::trace {
namespace {

/// Finds the threads that markers name as owners.
class LockOwners {
 public:
  explicit LockOwners(const Model& model) : m_(model) {
    for (Utid utid = 0; utid < m_.threads.size(); ++utid) {
      const Thread& thread = m_.threads[utid];
      by_tid_[{thread.tid, thread.first_ts}] = utid;
      if (thread.upid == none || thread.name == none) continue;
      const auto [entry, is_first] = by_name_.emplace(std::pair(thread.upid, m_.strings[thread.name]), utid);
      if (!is_first) entry->second = none;
    }
  }

  /// `inner_tid` is from the marker of the mutex beneath a monitor, or 0.
  void resolve(LockWait& wait, std::int32_t inner_tid) const {
    // The runtime gives each thread the lowest free number, so it would take this many threads to get there.
    constexpr std::int32_t above_runtime_ids = 1024;
    const ContentionMarker& marker = wait.marker;
    const Utid numbered = thread_with_tid(marker.owner_id, wait);
    if (marker.owner_id_is_tid || marker.owner_id >= above_runtime_ids ||
        (numbered != none && is_called(numbered, marker.owner_name))) {
      wait.owner_tid = marker.owner_id;
      wait.owner = numbered;
    } else if (inner_tid != 0) {
      wait.owner_tid = inner_tid;
      wait.owner = thread_with_tid(inner_tid, wait);
    } else {
      wait.owner = only_thread_called(marker.owner_name, m_.process_of(wait.utid));
      if (wait.owner != none) wait.owner_tid = std::max(m_.threads[wait.owner].tid, 0);
    }
  }

 private:
  /// The one that had that id last before the wait, or else first after it; and not of another process.
  Utid thread_with_tid(std::int32_t tid, const LockWait& wait) const {
    auto found = by_tid_.upper_bound({tid, m_.slices.ts[wait.slice]});
    if (found != by_tid_.begin() && std::prev(found)->first.first == tid) --found;
    if (tid == 0 || found == by_tid_.end() || found->first.first != tid) return none;
    const Upid process = m_.process_of(found->second);
    return process == none || process == m_.process_of(wait.utid) ? found->second : none;
  }

  bool is_called(Utid utid, std::string_view name) const {
    const Thread& thread = m_.threads[utid];
    if (name == "main") return thread.upid != none && m_.processes[thread.upid].main_thread == utid;
    return thread.name != none &&
           (m_.strings[thread.name] == name || is_cut_from(m_.strings[thread.name], name));
  }

  Utid only_thread_called(std::string_view name, Upid upid) const {
    if (upid == none || name.empty()) return none;
    if (name == "main") return m_.processes[upid].main_thread;
    const std::size_t kept = std::min(name.size(), kernel_name_size);
    for (const std::string_view form : {name, name.substr(0, kept), name.substr(name.size() - kept)}) {
      if (const auto found = by_name_.find({upid, form}); found != by_name_.end()) return found->second;
    }
    return none;
  }

  const Model& m_;
  std::map<std::pair<std::int32_t, Timestamp>, Utid> by_tid_;
  /// `none` for a name that several threads of the process have.
  std::map<std::pair<Upid, std::string_view>, Utid> by_name_;
};

}  // namespace

std::vector<LockWait> find_lock_waits(const Model& m) {
  std::vector<ContentionMarker> markers;
  std::vector<std::uint32_t> marker_of_name(m.strings.size(), none);
  for (StringId name = 0; name < m.strings.size(); ++name) {
    if (const auto marker = parse_contention_marker(m.strings[name])) {
      marker_of_name[name] = static_cast<std::uint32_t>(markers.size());
      markers.push_back(*marker);
    }
  }
  if (markers.empty()) return {};

  std::vector<LockWait> waits;
  std::vector<std::int32_t> inner_tids;
  std::vector<std::uint32_t> latest_wait(m.threads.size(), none);
  for (RowId slice = 0; slice < m.slices.name.size(); ++slice) {
    const std::uint32_t index = marker_of_name[m.slices.name[slice]];
    if (index == none || m.slice_track(slice).kind != SliceKind::thread) continue;
    const Utid utid = m.slice_track(slice).utid;
    const RowId parent = m.slices.parent[slice];
    if (parent == none || marker_of_name[m.slices.name[parent]] == none) {
      latest_wait[utid] = static_cast<std::uint32_t>(waits.size());
      waits.push_back({slice, markers[index], utid});
      inner_tids.push_back(0);
    } else if (const ContentionMarker& inner = markers[index];
               latest_wait[utid] != none && inner.lock == monitor_lock && inner.owner_id_is_tid &&
               inner_tids[latest_wait[utid]] == 0) {
      inner_tids[latest_wait[utid]] = inner.owner_id;
    }
  }
  const LockOwners owners(m);
  for (std::size_t i = 0; i < waits.size(); ++i) owners.resolve(waits[i], inner_tids[i]);
  return waits;
}

std::string_view owner_name_of(const Model& m, const LockWait& wait) {
  if (!wait.marker.owner_name.empty() || wait.owner == none) return wait.marker.owner_name;
  const StringId name = m.threads[wait.owner].name;
  return name == none ? std::string_view() : m.strings[name];
}

}  // namespace zonetrace::trace
