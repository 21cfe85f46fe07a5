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
  const RowId* found = std::lower_bound(rows.slice.begin(), rows.slice.end(), slice);
  if (found == rows.slice.end() || *found != slice) return {};
  const auto row = static_cast<std::size_t>(found - rows.slice.begin());
  return {rows.category[row], rows.text_of(rows.args[row])};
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
