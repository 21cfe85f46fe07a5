#include "trace/analysis/why/families.hpp"

#include "trace/model/base_names.hpp"

namespace zonetrace::trace {

Families::Families(const Model& m)
    : model_(m), instances_([&] {
        std::vector<std::uint32_t> families(m.slices.ts.size());
        for (RowId slice = 0; slice < families.size(); ++slice) families[slice] = enter(slice);
        return RowsByKey(families, count_);
      }()) {}

std::uint64_t Families::key_of(RowId slice) const {
  const Utid utid = model_.slice_track(slice).utid;
  const Upid upid = model_.process_of(utid);
  return std::uint64_t{model_.base_names().id_of(slice)} << 32 | (upid == none ? ~utid : upid);
}

std::uint32_t Families::enter(RowId slice) {
  if (model_.slice_track(slice).kind != SliceKind::thread || !model_.slices.dur[slice].is_known())
    return none;
  const std::uint64_t key = key_of(slice);
  if (const std::uint32_t known = ids_.find(key); known != none) return known;
  ids_.put(key, count_);
  return count_++;
}

std::uint32_t Families::family_of(RowId slice) const {
  constexpr std::size_t fewest_instances = 3;
  if (slice == none || model_.slice_track(slice).kind != SliceKind::thread) return none;
  const std::uint32_t family = ids_.find(key_of(slice));
  return family != none && instances_[family].size() >= fewest_instances ? family : none;
}

std::vector<RowId> Families::instances(std::uint32_t family) const {
  std::vector<RowId> sorted(instances_[family].begin(), instances_[family].end());
  std::ranges::stable_sort(sorted, {}, [&](RowId slice) { return model_.slices.dur[slice].extent(); });
  return sorted;
}

}  // namespace zonetrace::trace
