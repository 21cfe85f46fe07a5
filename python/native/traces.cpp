#include "calls.hpp"
#include "zonetrace/cpu.hpp"
#include "zonetrace/reports.hpp"
#include "zonetrace/text.hpp"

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

Table run_query(Sql connection, const std::string& sql, const py::object& given) {
  const auto run = [=, values = parameters_of(given)]() mutable {
    return values.named_parameters ? connection.query_named(sql, *values.named_parameters)
                                   : connection.query(sql, values.parameters);
  };
  return ask(run, [&] { connection.interrupt(); });
}

py::tuple summary_of(const Trace& loaded, const Filter& filter, const std::string& name) {
  const Summary all = ask([=] { return loaded.summary(filter); });
  return py::make_tuple(str_of(checked(to_string(all, name))),
                        std::vector{all.overview, all.cpus, all.processes, all.diagnostics, all.hints,
                                    all.metadata, all.findings, all.headline, all.sections});
}

py::tuple explanation_of(const Trace& loaded, const Filter& filter, const std::vector<std::uint64_t>& slices,
                         std::size_t most) {
  const Explanation all = ask([=] { return loaded.explain({filter, slices}, most); });
  return py::make_tuple(str_of(checked(to_string(all))), std::vector{all.subjects, all.causes, all.chain,
                                                                     all.typical, all.diagnoses, all.log});
}

template <Result<Table> (Trace::*Question)(const WhyRequest&) const>
Table ask_why(const Trace& loaded, const Filter& filter, const std::vector<std::uint64_t>& slices) {
  return ask([=] { return (loaded.*Question)({filter, slices}); });
}

}  // namespace

void bind_traces(py::module_& module) {
  py::class_<Filter>(module, "Filter").def(py::init(&filter_of));
  py::class_<LoadOptions>(module, "LoadOptions")
      .def(py::init(&load_options_of))
      .def_readonly("max_unpacked_bytes", &LoadOptions::max_unpacked_bytes);

  py::class_<Trace>(module, "Trace")
      .def("warnings", [](const Trace& self) { return strs_of(self.warnings()); })
      .def("table", [](const Trace& self, const std::string& name,
                       const Filter& filter) { return ask([=] { return self.table(name, filter); }); })
      .def("frames",
           [](const Trace& self, const Filter& filter, std::optional<std::int64_t> budget, bool stats) {
             return ask(
                 [=] { return stats ? self.frame_stats(filter, budget) : self.frames(filter, budget); });
           })
      .def("logs",
           [](const Trace& self, const Filter& filter, const std::string& priority, const Names& texts) {
             return ask([=] { return self.logs(filter, {priority, texts}); });
           })
      .def("why", ask_why<&Trace::why>)
      .def("why_chain", ask_why<&Trace::why_chain>)
      .def("why_typical", ask_why<&Trace::why_typical>)
      .def("explain", explanation_of)
      .def("summary", summary_of)
      .def("sql", [](const Trace& self, const Filter& filter) { return checked(self.sql(filter)); });
  py::class_<Sql>(module, "Sql").def("query", run_query);

  module.def("load_file", load_file);
  module.def("load_bytes", load_bytes);
  module.def("table_names", &Trace::table_names);
  module.def("parse_duration", text::parse_duration);
  module.def("tuner_table", [](const std::string& path, const std::string& name) {
    return ask([=] { return naming(name, path, tuner_table(path)); });
  });
  module.def("cpu_tables", [](const MaybeText& root) {
    const CpuTables all = checked(cpu_tables(root));
    return std::vector{all.cpus, all.features, all.caches};
  });
}

}  // namespace zonetrace::python
