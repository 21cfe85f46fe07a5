#include "calls.hpp"
#include "zonetrace/convert.hpp"
#include "zonetrace/view.hpp"

namespace zonetrace::python {
namespace {

TextSink appending_to(std::string& text, const std::function<bool()>& cancelled) {
  return [&text, cancelled](std::string_view piece) -> Result<void> {
    text += piece;
    return cancelled() ? Error{"cancelled"} : Result<void>();
  };
}

py::tuple page_of_run(const Run& run, ZoneOptions zones, const std::string& title,
                      std::optional<std::uint64_t> max_events, const CutOptions& kept) {
  const ViewOptions view{title, max_events.value_or(ViewOptions().max_events), kept.keep_names,
                         kept.keep_arguments};
  const auto html = std::make_shared<std::string>();
  const Conversion done = ask_cancellably([=](const auto& cancelled) mutable {
    zones.load.cancelled = cancelled;
    return write_page(run, appending_to(*html, cancelled), view, zones);
  });
  return py::make_tuple(py::bytes(*html), new_warnings(run, done.warnings));
}

py::bytes page_of_diff(Table rows, std::vector<std::string> failures,
                       const std::map<std::string, std::string>& set_aside, std::vector<std::string> warnings,
                       const std::string& title) {
  Comparison comparison{std::move(rows), std::move(failures), {}, std::move(warnings)};
  for (const auto& [name, reason] : set_aside) comparison.set_aside.push_back({name, reason});
  const auto html = std::make_shared<std::string>();
  ask_cancellably(
      [=](const auto& cancelled) { return write_page(comparison, appending_to(*html, cancelled), {title}); });
  return *html;
}

Result<Conversion> convert_timeline(const Run& run, TraceFormat format, const TextSink& sink,
                                    const ZoneOptions& zones, const CutOptions& cut_options) {
  if (std::holds_alternative<Profile>(run.source))
    return Error{"a profile has no timeline; its formats are folded, speedscope, svg, profile",
                 ErrorKind::bad_argument};
  const auto* path = std::get_if<std::string>(&run.source);
  const auto loaded =
      path != nullptr ? naming(run.name, *path, Trace::load(*path, zones.load)) : std::get<Trace>(run.source);
  auto done = loaded ? convert(*loaded, format, sink, zones.filter, cut_options) : loaded.error();
  if (done) done->warnings = loaded->warnings();
  return done;
}

py::tuple convert_run(const Run& run, ZoneOptions zones, const std::string& format,
                      const CutOptions& cut_options, const FlameOptions& flame, const std::string& path,
                      const SaveOptions& save) {
  const auto conversion = std::make_shared<Conversion>();
  const auto write = [=](const TextSink& sink) mutable -> Result<void> {
    // The sink refuses even an empty piece after Ctrl-C.
    zones.load.cancelled = [&] { return !sink(""); };
    const auto timeline = trace_format_named(format);
    auto done = timeline ? convert_timeline(run, *timeline, sink, zones, cut_options)
                         : convert(run, profile_format_named(format).value(), sink, zones, flame);
    if (!done) return done.error();
    *conversion = std::move(*done);
    return {};
  };
  save_whole(path, write, save);
  return py::make_tuple(strs_of(conversion->notes), new_warnings(run, conversion->warnings));
}

std::optional<std::string> format_of_path(const std::string& path, const std::vector<std::string>& names) {
  const auto of_profile = profile_format_of_path(path);
  const auto of_trace = trace_format_of_path(path);
  for (const std::string& name : names) {
    if (of_profile ? profile_format_named(name) == of_profile
                   : of_trace && trace_format_named(name) == of_trace)
      return name;
  }
  return std::nullopt;
}

}  // namespace

void bind_exports(py::module_& module) {
  py::class_<CutOptions>(module, "CutOptions").def(py::init<bool, bool, bool>());
  py::class_<FlameOptions>(module, "FlameOptions").def(py::init<std::optional<std::string>, std::string>());
  module.def("cut", [](const Trace& source, const Filter& filter, const CutOptions& options) {
    return ask([=] { return cut(source, filter, options); });
  });
  module.def("merge",
             [](const std::vector<std::tuple<Trace, std::string, std::optional<std::int64_t>>>& parts) {
               std::vector<MergeInput> inputs;
               inputs.reserve(parts.size());
               for (const auto& [trace, name, offset] : parts) inputs.push_back({trace, name, offset});
               return ask([=] { return merge(inputs); });
             });
  module.def("convert", convert_run);
  module.def("view", page_of_run);
  module.def("view_diff", page_of_diff);
  module.def("format_of_path", format_of_path);
}

}  // namespace zonetrace::python
