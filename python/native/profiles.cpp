#include "calls.hpp"
#include "zonetrace/compare.hpp"
#include "zonetrace/profiler.hpp"

namespace zonetrace::python {
namespace {

using std::chrono::nanoseconds;

Table path_table(const std::vector<PathStats>& paths) {
  const auto time = [](std::optional<nanoseconds> span) { return span ? Value(span->count()) : Value(); };
  using enum ColumnType;
  TableBuilder rows({{"path", {}, text},
                     {"name", {}, text},
                     {"depth", {}, integer},
                     {"calls", {}, integer},
                     {"open_calls", {}, integer},
                     {"total", Unit::duration, integer},
                     {"self", Unit::duration, integer},
                     {"samples", {}, integer},
                     {"estimated", {}, integer},
                     {"min", Unit::duration, integer},
                     {"p50", Unit::duration, integer},
                     {"p90", Unit::duration, integer},
                     {"p99", Unit::duration, integer},
                     {"max", Unit::duration, integer}});
  for (const PathStats& p : paths) {
    rows.add_row({p.path, p.name, p.depth, p.calls, p.open_calls, time(p.total), time(p.self), p.samples,
                  p.estimated, time(p.min), time(p.p50), time(p.p90), time(p.p99), time(p.max)});
  }
  return std::move(rows).finish();
}

Run run_of(const py::object& source, std::string name) {
  if (py::isinstance<Trace>(source)) return {source.cast<Trace>(), std::move(name)};
  if (py::isinstance<Profile>(source)) return {source.cast<Profile>(), std::move(name)};
  return {source.cast<std::string>(), std::move(name)};
}

ZoneOptions zone_options_of(Filter filter, std::vector<std::string> kinds, bool by_thread,
                            std::optional<int> weight, std::optional<std::string> event, int view) {
  return {std::move(filter), std::move(kinds),
          by_thread,         weight ? std::optional(static_cast<ZoneWeight>(*weight)) : std::nullopt,
          std::move(event),  static_cast<ZoneView>(view)};
}

py::tuple hot_spots_of(const Run& run, ZoneOptions options, double min_share) {
  const HotSpotReport report = ask_cancellably([=](const auto& cancelled) mutable {
    options.load.cancelled = cancelled;
    return hot_spots(run, options, min_share);
  });
  return py::make_tuple(report.table, new_warnings(run, report.warnings));
}

py::tuple diff_of(const std::vector<Run>& before, const std::vector<Run>& after, bool sets,
                  ZoneOptions options, const DiffRules& rules) {
  const Comparison found = ask_cancellably([=](const auto& cancelled) mutable {
    options.load.cancelled = cancelled;
    return sets ? diff_sets(before, after, options, rules) : diff(before.at(0), after.at(0), options, rules);
  });
  py::dict set_aside;
  for (const SetAside& run : found.set_aside) set_aside[str_of(run.name)] = str_of(run.reason);
  const auto verdict = found.verdict ? std::optional(static_cast<int>(*found.verdict)) : std::nullopt;
  return py::make_tuple(found.table, strs_of(found.failures), set_aside, strs_of(found.warnings), verdict);
}

/// A zone is entered far more often than anything else here is called, so these two pass pybind11's dispatch
/// by. Their `self` is a capsule of the profiler.
PyObject* enter_zone(PyObject* self, PyObject* const* arguments, Py_ssize_t count) {
  if (count != 2) return PyErr_Format(PyExc_TypeError, "enter takes a name and a bool");
  if (PyUnicode_Check(arguments[0]) == 0)
    return PyErr_Format(PyExc_TypeError, "a zone's name is a str, not %s", Py_TYPE(arguments[0])->tp_name);
  Py_ssize_t size = 0;
  const char* name = PyUnicode_AsUTF8AndSize(arguments[0], &size);
  if (name == nullptr) return nullptr;
  const int why = PyObject_IsTrue(arguments[1]);
  if (why < 0) return nullptr;
  static_cast<Profiler*>(PyCapsule_GetPointer(self, nullptr))
      ->enter({name, static_cast<std::size_t>(size)}, why != 0 ? ZoneDetail::why : ZoneDetail::time);
  Py_RETURN_NONE;
}

PyObject* leave_zone(PyObject* self, PyObject* /*no_arguments*/) {
  static_cast<Profiler*>(PyCapsule_GetPointer(self, nullptr))->leave();
  Py_RETURN_NONE;
}

/// Each keeps the profiler alive.
py::tuple zone_functions(const py::object& owner) {
  static PyMethodDef methods[] = {
      {"enter", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(enter_zone)), METH_FASTCALL,
       nullptr},
      {"leave", leave_zone, METH_NOARGS, nullptr}};
  const py::capsule address(&owner.cast<Profiler&>(), nullptr,
                            [](PyObject* capsule) { Py_XDECREF(PyCapsule_GetContext(capsule)); });
  PyCapsule_SetContext(address.ptr(), owner.inc_ref().ptr());
  return py::make_tuple(py::reinterpret_steal<py::object>(PyCFunction_New(&methods[0], address.ptr())),
                        py::reinterpret_steal<py::object>(PyCFunction_New(&methods[1], address.ptr())));
}

void bind_profiler(py::module_& module) {
  constexpr auto borrowed = py::return_value_policy::reference;
  py::class_<Profiler>(module, "Profiler")
      .def(py::init([](std::size_t max_paths, std::size_t max_depth, bool percentiles) {
        return std::make_unique<Profiler>(
            ProfilerOptions{max_paths, max_depth, ZoneMode::timed, percentiles});
      }))
      .def("zone_functions", zone_functions)
      .def("depth", &Profiler::depth)
      .def("mode", [](const Profiler& self) { return static_cast<int>(self.mode()); })
      .def("set_mode", [](Profiler& self, int mode) { self.set_mode(static_cast<ZoneMode>(mode)); })
      .def("start_sampling",
           [](Profiler& self, std::int64_t interval) { checked(self.start_sampling(nanoseconds(interval))); })
      .def("stop_sampling", &Profiler::stop_sampling, py::call_guard<py::gil_scoped_release>())
      .def("is_sampling", &Profiler::is_sampling)
      .def("snapshot", &Profiler::snapshot)
      .def("reset", [](Profiler& self) { self.reset(); })
      .def("name_thread", &Profiler::name_thread)
      .def("switch_stack", &Profiler::switch_stack, borrowed)
      .def("start_timeline", [](Profiler& self, std::size_t zones) { checked(self.start_timeline(zones)); })
      .def("stop_timeline", &Profiler::stop_timeline)
      .def("write_timeline",
           [](const Profiler& self, const std::string& file) { checked(self.write_timeline(file)); })
      .def("set_budget",
           [](Profiler& self, const std::string& zone, std::int64_t budget, const std::string& file,
              std::size_t most) { checked(self.set_budget(zone, nanoseconds(budget), file, most)); })
      .def("start_markers",
           [](Profiler& self, const std::string& file) { checked(self.start_markers(file)); })
      .def("stop_markers", &Profiler::stop_markers);
  py::class_<ZoneStack>(module, "ZoneStack")
      .def(py::init<Profiler&, std::string_view>(), py::keep_alive<1, 2>());
  module.def("default_profiler", profiler, borrowed);
}

}  // namespace

void bind_profiles(py::module_& module) {
  py::class_<Profile>(module, "Profile")
      .def("paths", [](const Profile& self) { return path_table(self.paths()); })
      .def("hot_spots",
           [](const Profile& self, std::size_t count) { return path_table(self.hot_spots(count)); })
      .def("path_count", &Profile::path_count)
      .def("ticks", &Profile::ticks)
      .def("folded",
           [](const Profile& self, int weight) { return str_of(self.folded(static_cast<Weight>(weight))); })
      .def("explain", [](const Profile& self) { return str_of(self.explain()); })
      .def("write_json",
           [](const Profile& self, const std::string& file) { checked(self.write_json(file)); });
  bind_profiler(module);

  py::class_<Run>(module, "Run").def(py::init(&run_of));
  py::class_<ZoneOptions>(module, "ZoneOptions").def(py::init(&zone_options_of));
  py::class_<DiffRules>(module, "DiffRules")
      .def(py::init<std::optional<std::string>, std::optional<double>, double, bool>());
  module.def("hot_spots", hot_spots_of);
  module.def("diff", diff_of);
}

}  // namespace zonetrace::python
