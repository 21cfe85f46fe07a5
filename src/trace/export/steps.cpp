#include "trace/export/steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <tuple>

namespace zonetrace::trace::exporting {

SliceSteps steps_of(const Model& model, const std::vector<bool>& slices) {
  const SliceColumns& rows = model.slices;
  SliceSteps steps;
  if (std::count(slices.begin(), slices.end(), true) == 0) return steps;

  // Each slice's end. A parent has a lower row than its children.
  std::vector<SliceStep> ends;
  ends.reserve(slices.size());
  const auto enclosing = [&](RowId row) {
    const RowId parent = rows.parent[row];
    return parent != none && slices[parent] && ends[parent].ts >= rows.ts[row] ? parent : none;
  };
  for (RowId row = 0; row < slices.size(); ++row) {
    const Duration dur = rows.dur[row];
    SliceStep end{dur.is_open() ? endless : rows.ts[row] + dur.extent(), row, row, row, true};
    if (const RowId parent = slices[row] ? enclosing(row) : none; parent != none) {
      end.root = ends[parent].root;
      steps.shortened += end.ts > ends[parent].ts ? 1 : 0;
      end.ts = std::min(end.ts, ends[parent].ts);
    }
    ends.push_back(end);
  }
  for (auto row = static_cast<RowId>(slices.size()); row-- > 0;) {
    if (!slices[row]) continue;
    const SliceStep& end = ends[row];
    if (const RowId parent = enclosing(row); parent != none)
      ends[parent].after = std::max(ends[parent].after, end.after);
    if (end.ts != endless && !is_instant(model, row)) steps.list.push_back(end);
    steps.list.push_back({rows.ts[row], row, end.root, row, false});
  }
  std::sort(steps.list.begin(), steps.list.end(), [](const SliceStep& a, const SliceStep& b) {
    return std::tie(a.ts, a.after, a.ends, b.slice) < std::tie(b.ts, b.after, b.ends, a.slice);
  });
  return steps;
}

std::vector<bool> app_slices_of(const Model& model) {
  std::vector<bool> from_app(model.slices.ts.size());
  for (const RowId slice : model.app_slices.slice) from_app[slice] = true;
  return from_app;
}

SliceDetail detail_of(const Model& model, RowId slice) {
  const AppSliceColumns& rows = model.app_slices;
  const RowId row = rows.find(slice);
  if (row == none) return {};
  return {rows.category[row], rows.text_of(rows.args[row]), rows.cpu_dur_of(row)};
}

std::int64_t CpuClocks::reading_at(const SliceStep& step) {
  if (model_.app_slices.cpu_dur.empty()) return -1;
  const SliceTrack& track = model_.slice_track(step.slice);
  const std::int64_t used = detail_of(model_, step.slice).cpu_dur;
  if (track.kind != SliceKind::thread || used < 0 || model_.slices.dur[step.slice].is_lost()) return -1;
  Clock& clock = clocks_[track.utid];
  if (!step.ends) return clock.begins.emplace_back(clock.now);
  if (clock.begins.empty()) return -1;
  clock.now = clock.begins.back() + std::min(used, INT64_MAX - clock.begins.back());
  clock.begins.pop_back();
  return clock.now;
}

std::string counter_text(const Model& model, RowId sample) {
  const std::int64_t value = model.counters.value[sample];
  return model.counter_track(sample).real ? fmt::format("{}", std::bit_cast<double>(value))
                                          : std::to_string(value);
}

std::string counter_name(const Model& model, const CounterTrack& track) {
  const std::string_view name = model.strings[track.name];
  return track.cpu == none ? std::string(name) : fmt::format("{} (CPU {})", name, track.cpu);
}

}  // namespace zonetrace::trace::exporting
