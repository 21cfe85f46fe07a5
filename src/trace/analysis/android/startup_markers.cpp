#include "trace/analysis/android/startup_markers.hpp"

#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

// The names are those that Perfetto's own breakdown of a start looks for (stdlib/android/startup/).
StartupMarkers::Kind kind_of_startup_marker(std::string_view name) {
  using Kind = StartupMarkers::Kind;
  constexpr std::pair<std::string_view, Kind> by_prefix[] = {{"VerifyClass", Kind::class_verification},
                                                             {"OpenDexFilesFromOat", Kind::dex},
                                                             {"Open dex file", Kind::dex},
                                                             {"Extract dex file", Kind::dex},
                                                             {"Verify dex file", Kind::dex},
                                                             {"ResourcesManager#", Kind::resources},
                                                             {"LoadApkAssets", Kind::resources},
                                                             {"dlopen", Kind::native_library},
                                                             {"Choreographer#doFrame", Kind::frame},
                                                             {"DrawFrame", Kind::draw},
                                                             {"JIT compiling", Kind::jit}};
  for (const auto& [prefix, kind] : by_prefix) {
    if (name.starts_with(prefix)) return kind;
  }
  if (name == "inflate") return Kind::inflation;
  if (name.starts_with('L') && name.ends_with(';')) return Kind::class_definition;
  if (name.starts_with("location=") && contains(name, " filter=")) return Kind::compilation;
  return name.ends_with(" GC") ? Kind::gc : Kind::other;
}

std::vector<StartupMarkers::Kind> kinds_of_startup_markers(const Model& m) {
  std::vector<StartupMarkers::Kind> kinds(m.strings.size());
  for (StringId name = 0; name < kinds.size(); ++name) kinds[name] = kind_of_startup_marker(m.strings[name]);
  return kinds;
}

}  // namespace

StartupMarkers::StartupMarkers(const Model& model)
    : model_(model),
      kinds_(kinds_of_startup_markers(model)),
      by_process_(model.slices.name.size(), model.processes.size(), [&](RowId slice) {
        const bool is_wanted =
            kind_of(slice) >= Kind::draw && model.slice_track(slice).kind == SliceKind::thread;
        return is_wanted ? model.process_of(model.slice_track(slice)) : none;
      }) {}

RowId StartupMarkers::innermost_around(RowId slice) const {
  // Inflation opens a slice for each level of a layout.
  constexpr int most_levels = 64;
  for (int level = 0; slice != none && level < most_levels; ++level, slice = model_.slices.parent[slice]) {
    if (kind_of(slice) != Kind::other && kind_of(slice) != Kind::compilation) return slice;
  }
  return none;
}

Rows StartupMarkers::begun_in(Upid upid, Interval span) const {
  if (upid == none) return {};
  const Rows all = by_process_[upid];
  const std::size_t before = started_by(all, model_.slices.ts, span.from - 1);
  return all.subspan(before, started_by(all, model_.slices.ts, span.from + span.length() - 1) - before);
}

}  // namespace zonetrace::trace
