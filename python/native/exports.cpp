#include "calls.hpp"
#include "trace/export/profile_text.hpp"
#include "trace/export/view/view.hpp"
#include "trace/zones_of_run.hpp"
#include "zonetrace/convert.hpp"

namespace zonetrace::python {
namespace {

/// What was made of a run, with the run's notes and warnings.
struct Made {
  std::string text;
  std::vector<std::string> notes, warnings;
};

template <class Make>
py::tuple make_from(const Run& run, ZoneOptions options, Make make) {
  const Made made = ask_cancellably([=](const auto& cancelled) mutable -> Result<Made> {
    options.load.cancelled = cancelled;
    const auto zones = trace::zones_of(run, options);
    if (!zones) return zones.error();
    Result<std::string> text = make(*zones, cancelled);
    if (!text) return text.error();
    return Made{std::move(*text), zones->notes, zones->warnings};
  });
  return py::make_tuple(py::bytes(made.text), strs_of(made.notes), strs_of(made.warnings));
}

py::tuple profile_text_of(const Run& run, const ZoneOptions& options, const std::string& format,
                          const std::optional<std::string>& unit, const std::string& title) {
  return make_from(run, options, [=](const trace::LoadedProfile& zones, const auto& /*cancelled*/) {
    return trace::profile_text(zones, trace::profile_format_named(format).value(),
                               {trace::metric_for(options.weight), unit, title});
  });
}

py::tuple page_of_run(const Run& run, const ZoneOptions& options, const std::string& title,
                      std::optional<std::uint64_t> max_events, bool keep_names, bool keep_arguments) {
  const ViewOptions view{title, max_events.value_or(ViewOptions().max_events), keep_names, keep_arguments};
  return make_from(run, options, [=](const trace::LoadedProfile& zones, const auto& cancelled) {
    const auto write = [&](const TextSink& sink) {
      return trace::write_loaded_page(zones, options.filter, trace::metric_for(options.weight), view, sink);
    };
    return whole_text(write, cancelled);
  });
}

py::bytes page_of_diff(Table rows, std::vector<std::string> failures,
                       const std::map<std::string, std::string>& set_aside, std::vector<std::string> warnings,
                       const std::string& title) {
  Comparison comparison{std::move(rows), std::move(failures), {}, std::move(warnings)};
  for (const auto& [name, reason] : set_aside) comparison.set_aside.push_back({name, reason});
  return ask_cancellably([=](const auto& cancelled) {
    return whole_text([&](const TextSink& sink) { return write_page(comparison, sink, {title}); }, cancelled);
  });
}

py::list convert_trace(const Trace& source, const std::string& format, const std::string& path,
                       const Filter& filter, bool whole_slices, bool keep_names, bool keep_arguments) {
  const auto notes = std::make_shared<std::vector<std::string>>();
  save_whole(path, [=](const TextSink& sink) -> Result<void> {
    auto done = convert(source, trace_format_named(format).value(), sink, filter,
                        {whole_slices, keep_names, keep_arguments});
    if (!done) return done.error();
    *notes = std::move(done->notes);
    return {};
  });
  return strs_of(*notes);
}

std::optional<std::string> format_of_path(const std::string& path, const std::vector<std::string>& names) {
  const auto of_profile = trace::profile_format_of_path(path);
  const auto of_trace = trace_format_of_path(path);
  for (const std::string& name : names) {
    if (of_profile ? trace::profile_format_named(name) == of_profile
                   : of_trace && trace_format_named(name) == of_trace)
      return name;
  }
  return std::nullopt;
}

}  // namespace

void bind_exports(py::module_& module) {
  module.def("cut", [](const Trace& source, const Filter& filter, bool whole_slices, bool keep_names,
                       bool keep_arguments) {
    return ask([=] { return cut(source, filter, {whole_slices, keep_names, keep_arguments}); });
  });
  module.def("convert_trace", convert_trace);
  module.def("profile_text", profile_text_of);
  module.def("view", page_of_run);
  module.def("view_diff", page_of_diff);
  module.def("format_of_path", format_of_path);
}

}  // namespace zonetrace::python
