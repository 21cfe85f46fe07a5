#include "trace/export/merge/joined_log.hpp"

#include <map>

#include "trace/export/annotations.hpp"
#include "trace/export/kernel_events.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

bool is_binary_buffer(std::string_view buffer) {
  return buffer == "events" || buffer == "stats" || buffer == "security";
}

/// `task` is a thread or a process of a log that joins `base`.
bool is_seen_only_outside(const auto& task, std::int64_t shift, const Model& base) {
  return task.first_ts != no_time &&
         (task.last_ts + shift < base.first_ts() || task.first_ts + shift > base.last_ts());
}

/// A name with no dot or slash may be a zygote's placeholder or a thread's, and the kernel keeps only a part.
bool are_different_programs(std::string_view logged, std::string_view traced) {
  return traced.find_first_of("./") != npos && !contains(logged, traced) && !contains(traced, logged);
}

}  // namespace

bool KnownLines::take_earlier(std::uint64_t key, Timestamp ts) {
  constexpr std::int64_t rounding = 3'000'000;
  const auto near = earlier_.lower_bound({key, ts - rounding});
  if (near == earlier_.end() || *near > Line(key, ts + rounding)) return false;
  current_.push_back(*near);
  earlier_.erase(near);
  return true;
}

// logcat prints each line of a message apart, and spells a binary event's values without their names.
bool KnownLines::add(const Model& m, RowId row, std::int64_t shift) {
  const LogOrigin& origin = m.log.origin_of(row);
  const auto pid = static_cast<std::uint64_t>(pid_or(m, m.process_of(origin.utid), 0));
  const Timestamp ts = m.log.ts[row] + shift;
  const std::uint64_t event_key = mix(hash_bytes(m.strings[origin.tag]), ~pid);
  if (take_earlier(event_key, ts)) return false;
  const bool is_event = is_binary_buffer(text_or_empty(m, origin.buffer));
  bool is_new = false;
  std::string_view message = m.log.message_of(row, scratch_);
  do {
    const std::uint64_t key = mix(hash_bytes(trim(take_until(message, '\n'))), pid);
    if (take_earlier(key, ts)) continue;
    current_.emplace_back(is_event ? event_key : key, ts);
    is_new = true;
  } while (!message.empty());
  return is_new;
}

void KnownLines::end_source() {
  earlier_.insert(current_.begin(), current_.end());
  current_.clear();
}

std::vector<bool> other_holders_of_pids(const Model& log, std::int64_t shift, const Model& base) {
  std::map<std::int32_t, std::string_view> traced;
  for (const Process& process : base.processes) traced[process.pid] = text_or_empty(base, process.name);
  // Of those that had appeared when the trace ended, the last.
  std::map<std::int32_t, Timestamp> holder_since;
  for (const Process& process : log.processes) {
    if (process.first_ts == no_time || process.first_ts + shift > base.last_ts()) continue;
    Timestamp& since = holder_since[process.pid];
    since = std::max(since, process.first_ts);
  }
  std::vector<bool> others;
  others.reserve(log.processes.size());
  for (const Process& process : log.processes) {
    const auto name = traced.find(process.pid);
    const auto since = holder_since.find(process.pid);
    others.push_back(name != traced.end() && is_seen_only_outside(process, shift, base) &&
                     ((since != holder_since.end() && since->second != process.first_ts) ||
                      are_different_programs(text_or_empty(log, process.name), name->second)));
  }
  return others;
}

std::vector<std::int32_t> unambiguous_tids(const Model& log, std::int64_t shift, const Model& base) {
  std::set<std::int32_t> traced_tids;
  std::set<std::pair<std::int32_t, std::int32_t>> traced;
  for (const Thread& thread : base.threads) {
    traced_tids.insert(thread.tid);
    traced.emplace(pid_or(base, thread.upid, no_id), thread.tid);
  }
  std::vector<std::int32_t> tids;
  tids.reserve(log.threads.size());
  for (const Thread& thread : log.threads) {
    const bool is_clear =
        !traced_tids.contains(thread.tid) || traced.contains({pid_or(log, thread.upid, no_id), thread.tid}) ||
        (traced.contains({no_id, thread.tid}) && !is_seen_only_outside(thread, shift, base));
    tids.push_back(is_clear ? thread.tid : unstated_tid);
  }
  return tids;
}

}  // namespace zonetrace::trace::exporting
