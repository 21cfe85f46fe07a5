#include "calls.hpp"
#include "cli/decompress_dump.hpp"
#include "cli/probe/views/cpu_views.hpp"
#include "cli/summary_page.hpp"
#include "cli/why_page.hpp"
#include "runtime/cpu/detect/detect.hpp"
#include "runtime/cpu/dump.hpp"
#include "runtime/cpu/limits.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/analysis/android/frames.hpp"
#include "trace/batch/cores.hpp"
#include "trace/model/failure.hpp"
#include "trace/sql/database.hpp"
#include "trace/trace_access.hpp"
#include "trace/tuner_table.hpp"
#include "zonetrace/batch.hpp"

namespace zonetrace::python {
namespace {

using Names = std::vector<std::string>;
using MaybeText = std::optional<std::string>;

Filter filter_of(Names processes, Names threads, Names names, const Names& cpu_lists, MaybeText from,
                 MaybeText to) {
  Filter filter{std::move(processes), std::move(threads), std::move(names), {},
                std::move(from),      std::move(to)};
  for (const std::string& list : cpu_lists) {
    const auto cpus = cpu::parse_cpu_list(list);
    if (!cpus || cpus->empty())
      raise({"cpu '" + list + "' is not a list of CPUs, such as 4 or 0-3,6", ErrorKind::bad_argument});
    filter.cpus.insert(filter.cpus.end(), cpus->begin(), cpus->end());
  }
  return filter;
}

LoadOptions load_options_of(unsigned threads, std::optional<std::uint64_t> most_bytes, std::string member) {
  return {threads, most_bytes.value_or(LoadOptions().max_unpacked_bytes), {}, {}, std::move(member)};
}

/// Makes an error call the file `name`, as its path may be a temporary one.
template <class T>
Result<T> naming(const std::string& name, const std::string& path, Result<T> result) {
  if (result || !result.error().message.starts_with(path + ":")) return result;
  return Error{name + result.error().message.substr(path.size()), result.error().kind};
}

Trace load_file(const std::string& path, const std::string& name, LoadOptions options) {
  return ask_cancellably([=](const auto& cancelled) mutable -> Result<Trace> {
    options.cancelled = cancelled;
    return naming(name, path, Trace::load(path, options));
  });
}

Trace load_bytes(std::string bytes, LoadOptions options) {
  return ask_cancellably([bytes = std::move(bytes), options](const auto& cancelled) mutable {
    options.cancelled = cancelled;
    return Trace::from_bytes(std::move(bytes), options);
  });
}

trace::Parameters parameters_of(const py::list& values, std::optional<Names> names) {
  trace::Parameters parameters{{}, std::move(names)};
  for (const py::handle value : values) parameters.values.push_back(value_of(value));
  return parameters;
}

Table run_query(const std::shared_ptr<trace::Database>& database, const std::string& sql,
                const trace::Parameters& parameters) {
  return ask([=] { return trace::without_throwing<Table>([&] { return database->query(sql, parameters); }); },
             [&] { database->interrupt(); });
}

py::str page_text(const Producer& produce) { return str_of(checked(whole_text(produce))); }

py::tuple summary_of(const Trace& loaded, const Filter& filter, const std::string& name) {
  const Summary all = ask([=] { return loaded.summary(filter); });
  return py::make_tuple(
      page_text([&](const TextSink& sink) { return cli::write_summary_page(all, name, {}, sink); }),
      std::vector{all.overview, all.cpus, all.processes, all.diagnostics, all.hints, all.metadata,
                  all.findings});
}

py::tuple explanation_of(const Trace& loaded, const Filter& filter, const std::vector<std::uint64_t>& slices,
                         std::size_t most) {
  const Explanation all = ask([=] { return loaded.explain({filter, slices}, most); });
  cli::Page page({});
  cli::add_explanation(page, all, false);
  return py::make_tuple(page_text([&](const TextSink& sink) { return page.write(sink); }),
                        std::vector{all.subjects, all.causes, all.chain, all.typical});
}

template <Result<Table> (Trace::*Question)(const WhyRequest&) const>
Table ask_why(const Trace& loaded, const Filter& filter, const std::vector<std::uint64_t>& slices) {
  return ask([=] { return (loaded.*Question)({filter, slices}); });
}

std::vector<Table> cpu_tables(const MaybeText& root) {
  const auto source =
      root ? checked(cpu::open_root(*root, cli::decompress_dump)) : cpu::platform::live_source();
  cpu::Info info = checked(cpu::detect_saved(*source, root.value_or("this system"))).info;
  const cpu::Limits limits = cpu::limits_from(*source);
  info.gaps.insert(info.gaps.end(), limits.gaps.begin(), limits.gaps.end());
  return {cli::probe::cpu_table(info, limits), cli::probe::feature_table(info),
          cli::probe::cache_table(info)};
}

}  // namespace

void bind_traces(py::module_& module) {
  py::class_<Filter>(module, "Filter").def(py::init(&filter_of));
  py::class_<LoadOptions>(module, "LoadOptions")
      .def(py::init(&load_options_of))
      .def_readonly("max_unpacked_bytes", &LoadOptions::max_unpacked_bytes);
  py::class_<trace::Parameters>(module, "Parameters").def(py::init(&parameters_of));

  py::class_<Trace>(module, "Trace")
      .def("warnings", [](const Trace& self) { return strs_of(self.warnings()); })
      .def("table", [](const Trace& self, const std::string& name,
                       const Filter& filter) { return ask([=] { return self.table(name, filter); }); })
      .def("frames",
           [](const Trace& self, const Filter& filter, std::optional<std::int64_t> budget) {
             return ask([=] { return self.frames(filter, budget); });
           })
      .def("why", ask_why<&Trace::why>)
      .def("why_chain", ask_why<&Trace::why_chain>)
      .def("why_typical", ask_why<&Trace::why_typical>)
      .def("explain", explanation_of)
      .def("summary", summary_of);

  using Connection = std::shared_ptr<trace::Database>;
  py::class_<trace::Database, Connection>(module, "Database")
      .def(py::init([](const Trace& loaded, const Filter& filter) {
        return checked(trace::without_throwing<Connection>(
            [&] { return std::make_shared<trace::Database>(trace::model_of(loaded), filter); }));
      }))
      .def("query", run_query);

  module.def("load_file", load_file);
  module.def("load_bytes", load_bytes);
  module.def("table_names", &Trace::table_names);
  module.def("frame_statistics", trace::frame_statistics);
  module.def("parse_duration", text::parse_duration);
  module.def("rehearse",
             [](const std::string& sql, const trace::Parameters& parameters, const Filter& filter) {
               checked(trace::Database::rehearse(sql, parameters, filter));
             });
  module.def("find_traces", [](const Names& paths) {
    py::list found;
    for (const std::string& path : ask([=] { return find_traces(paths); })) found.append(py::bytes(path));
    return found;
  });
  module.def("usable_cores", trace::usable_cores);
  module.def("threads_for_each", trace::threads_for_each);
  module.def("tuner_table", [](const std::string& path, const std::string& name) {
    return ask([=] { return naming(name, path, trace::load_tuner_table(path)); });
  });
  module.def("cpu_tables", cpu_tables);
}

}  // namespace zonetrace::python
