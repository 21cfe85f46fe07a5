#include "calls.hpp"

#include <cmath>
#include <future>
#include <sstream>
#include <thread>

#include "zonetrace/text.hpp"

namespace zonetrace::python {
namespace {

bool is_interrupted() {
  if (batch_cancelled != nullptr && *batch_cancelled) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
    return true;
  }
  return PyErr_CheckSignals() != 0;
}

/// Takes the lock back outside a destructor: at the interpreter's exit that ends a daemon thread by unwinding
/// it.
bool ends_soon(const std::future<void>& done) {
  PyThreadState* const state = PyEval_SaveThread();
  const std::future_status status = done.wait_for(std::chrono::milliseconds(50));
  PyEval_RestoreThread(state);
  return status == std::future_status::ready;
}

}  // namespace

py::str str_of(std::string_view text) { return text::valid_utf8(text); }

py::list strs_of(const std::vector<std::string>& texts) {
  py::list list;
  for (const std::string& text : texts) list.append(str_of(text));
  return list;
}

Value value_of(py::handle object) {
  if (object.is_none()) return {};
  if (py::isinstance<py::str>(object))
    return std::string(py::bytes(object.attr("encode")("utf-8", "surrogateescape")));
  if (PyIndex_Check(object.ptr()) != 0 && !py::hasattr(object, "__len__")) {
    const long long integer = PyLong_AsLongLong(object.ptr());
    if (PyErr_Occurred() != nullptr) throw py::error_already_set();
    return integer;
  }
  if (py::isinstance<py::float_>(object)) {
    const double real = PyFloat_AsDouble(object.ptr());
    return std::isnan(real) ? Value() : Value(real);
  }
  if (py::hasattr(object, "ndim") && object.attr("ndim").cast<int>() == 0 && py::hasattr(object, "tolist")) {
    // One of NumPy's scalars. Those that Python has no type for give themselves. A masked one gives None
    // here, where item() would give 0.
    const py::object plain = object.attr("tolist")();
    if (!py::hasattr(plain, "tolist")) return value_of(plain);
  }
  if (Py_TYPE(object.ptr())->tp_name == std::string_view("NAType")) return {};  // pandas.NA
  throw py::type_error(std::string("a value is None, an int, a float or a str, not ") +
                       Py_TYPE(object.ptr())->tp_name);
}

BatchOptions parameters_of(const py::object& given) {
  BatchOptions options;
  if (py::isinstance<py::dict>(given)) {
    NamedValues& named = options.named_parameters.emplace();
    for (const auto& [name, value] : py::dict(given)) named[py::str(name)] = value_of(value);
  } else {
    for (const py::handle value : given) options.parameters.push_back(value_of(value));
  }
  return options;
}

void raise(const Error& error) {
  const char* name = error.kind == ErrorKind::bad_argument ? "ArgumentError" : "Error";
  std::string message;
  std::istringstream lines(error.message);
  for (std::string line; std::getline(lines, line);)
    message += (message.empty() ? "" : "\n") + text::printable(line);
  PyErr_SetString(py::module_::import("zonetrace._errors").attr(name).ptr(), message.c_str());
  throw py::error_already_set();
}

void run_interruptibly(std::function<void()> work, const std::function<void()>& stop,
                       const std::function<void()>& meanwhile) {
  std::packaged_task<void()> task(std::move(work));
  std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  try {
    while (!ends_soon(done)) {
      if (is_interrupted()) throw py::error_already_set();
      if (meanwhile) meanwhile();
    }
  } catch (const py::error_already_set&) {
    // SQLite forgets an interrupt that comes before its statement starts, so one is not enough.
    constexpr int most_tries = 20;
    for (int tries = 0; stop && tries < most_tries; ++tries) {
      stop();
      if (ends_soon(done)) break;
    }
    throw;
  }
  done.get();
}

void save_whole(const std::string& path, Producer produce, const SaveOptions& options) {
  ask_cancellably([=, produce = std::move(produce)](const auto& cancelled) {
    const auto until_cancelled = [&](const TextSink& sink) {
      return produce([&](std::string_view piece) { return cancelled() ? Error{"cancelled"} : sink(piece); });
    };
    return save_file(path, until_cancelled, options);
  });
}

}  // namespace zonetrace::python

PYBIND11_MODULE(_core, module) {
  namespace python = zonetrace::python;
  module.attr("version") = ZONETRACE_VERSION;
  python::bind_tables(module);
  python::bind_traces(module);
  python::bind_profiles(module);
  python::bind_exports(module);
  python::bind_batches(module);
}
