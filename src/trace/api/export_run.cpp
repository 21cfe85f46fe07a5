#include "trace/api/zones_of_run.hpp"
#include "trace/export/profile_text.hpp"
#include "trace/export/view/view.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace {
namespace {

struct ProfileTarget {
  ProfileFormat format;
  std::string_view name;
  std::string_view ending;
};

constexpr ProfileTarget profile_targets[] = {{ProfileFormat::folded, "folded", ".folded"},
                                             {ProfileFormat::speedscope, "speedscope", ".speedscope.json"},
                                             {ProfileFormat::svg, "svg", ".svg"},
                                             {ProfileFormat::profile, "profile", ".profile.json"}};

/// Loads the run and gives it to `write`.
template <class Write>
Result<Conversion> export_zones(const Run& run, const ZoneOptions& zones, const Write& write) {
  auto loaded = trace::zones_of(run, zones);
  if (!loaded) return loaded.error();
  if (auto written = trace::without_throwing<void>([&] { return write(*loaded); }); !written)
    return written.error();
  return Conversion{std::move(loaded->notes), std::move(loaded->warnings)};
}

}  // namespace

std::optional<ProfileFormat> profile_format_named(std::string_view name) {
  for (const ProfileTarget& target : profile_targets) {
    if (name == target.name) return target.format;
  }
  return std::nullopt;
}

std::optional<ProfileFormat> profile_format_of_path(std::string_view path) {
  for (const ProfileTarget& target : profile_targets) {
    if (trace::starts_with_any_case(path.substr(path.size() - std::min(path.size(), target.ending.size())),
                                    target.ending))
      return target.format;
  }
  return std::nullopt;
}

Result<Conversion> convert(const Run& run, ProfileFormat format, const TextSink& sink,
                           const ZoneOptions& zones, const FlameOptions& options) {
  if (const std::string unit = options.unit.value_or("ms"); unit != "ms" && unit != "us" && unit != "ns")
    return Error{"unit '" + unit + "' is not one of ms, us, ns", ErrorKind::bad_argument};
  return export_zones(run, zones, [&](const trace::LoadedProfile& loaded) {
    const auto text = profile_text(loaded, format, {zones.weight, options.unit, options.title});
    return text ? sink(*text) : text.error();
  });
}

Result<Conversion> write_page(const Run& run, const TextSink& sink, const ViewOptions& options,
                              const ZoneOptions& zones) {
  return export_zones(run, zones, [&](const trace::LoadedProfile& loaded) {
    return write_loaded_page(loaded, zones.filter, zones.weight, options, sink);
  });
}

}  // namespace zonetrace
