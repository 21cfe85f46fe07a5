#include "trace/import/page/migrations.hpp"

#include <fmt/core.h>

#include "trace/model/model.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::page {
namespace {

/// It does not list its columns. Release 0.1 wrote these, and 0.2 a few more.
void require_version_1(const StoredColumns& stored) {
  // Of each table, one column that is always needed, and those that a later page could do without.
  constexpr std::pair<std::string_view, std::string_view> tables[] = {
      {"metadata", "name"},
      {"diagnostic", "name harm"},
      {"cpu", "id cluster max_khz"},
      {"process", "pid name main_thread first_ts last_ts"},
      {"thread", "tid name upid first_ts last_ts created glimpsed idle"},
      {"event", "ts utid target"},
      {"gap", "ts"},
      {"sched", "ts dur"},
      {"state", "ts dur"},
      {"lane", "kind utid upid cpu track"},
      {"slice", "ts dur parent async_utid"},
      {"slice_detail", "slice category"},
      {"flow", "from"},
      {"counter_track", "name upid cpu real from_app"},
      {"counter", "ts"},
      {"sample", "ts cpu stack event period"},
      {"stack", "caller function module"},
      {"surface", "ts dur expected_ts expected_dur upid layer token display_token"}};
  for (auto [table, columns] : tables) {
    while (!columns.empty()) stored.require(fmt::format("{}.{}", table, take_word(columns)));
  }
  for (const char* name : {"missing.cpu", "thread.restated", "thread.lost_cpu", "refresh.ts"}) {
    if (stored.has("missing.from")) stored.require(name);
  }
}

/// Version 1 had two columns for these five, and each row's state said which of them they held.
void split_state_details(StoredColumns& stored) {
  std::vector<std::int64_t> states = stored.numbers("thread_state.state");
  const std::vector<std::int64_t> details = stored.numbers("thread_state.detail");
  const std::vector<std::int64_t> kinds = stored.numbers("thread_state.detail_kind");
  const auto split = [&](const std::string& column, const std::vector<std::int64_t>& shared,
                         std::int64_t absent, State one, State other) {
    std::vector<std::int64_t> own(shared.size(), absent);
    for (std::size_t row = 0; row < own.size(); ++row) {
      if (states[row] == static_cast<int>(one) || states[row] == static_cast<int>(other))
        own[row] = shared[row];
    }
    stored.add("thread_state." + column, std::move(own));
  };
  split("cpu", details, -1, State::running, State::running);
  split("waker_utid", details, -1, State::runnable, State::runnable);
  split("waker_kind", kinds, 0, State::runnable, State::runnable);
  split("blocked_function", details, -1, State::uninterruptible, State::idle);
  split("io", kinds, 0, State::uninterruptible, State::idle);
  stored.add("thread_state.state", std::move(states));
}

}  // namespace

void migrate_from_version_1(StoredColumns& stored) {
  require_version_1(stored);
  // A name that ends in a dot is a whole table's.
  constexpr std::pair<std::string_view, std::string_view> new_names[] = {
      {"cpu.id", "cpu.cpu"},
      {"gap.", "loss_mark."},
      {"missing.from", "gap.ts"},
      {"missing.to", "gap.end"},
      {"missing.", "gap."},
      {"state.", "thread_state."},
      {"lane.track", "slice_track.name"},
      {"lane.", "slice_track."},
      {"slice.lane", "slice.track_id"},
      {"slice.parent", "slice.parent_id"},
      {"slice_detail.slice", "slice_detail.slice_id"},
      {"flow.from", "flow.from_slice_id"},
      {"flow.to", "flow.to_slice_id"},
      {"counter.track", "counter.track_id"},
      {"sample.stack", "sample.stack_id"},
      {"stack.caller", "stack.parent_id"},
      {"surface.", "frame_timeline."}};
  for (const auto& [old_name, new_name] : new_names) stored.rename(old_name, new_name);
  split_state_details(stored);
}

}  // namespace zonetrace::trace::page
