#include "calls.hpp"

#include <future>
#include <thread>

#include "gather.hpp"
#include "runtime/files/atomic_file.hpp"
#include "runtime/files/output_checks.hpp"
#include "runtime/text/escape.hpp"

namespace zonetrace::python {
namespace {

/// Only the main thread sees Ctrl-C. It passes that on to a batch's threads through one of these.
struct Interruption {
  std::atomic<bool> raised = false;
};

thread_local std::shared_ptr<Interruption> obeyed;

bool is_interrupted() {
  if (obeyed && obeyed->raised) {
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

py::str str_of(std::string_view text) { return valid_utf8(text); }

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

void raise(const Error& error) {
  const char* name = error.kind == ErrorKind::bad_argument ? "ArgumentError" : "Error";
  PyErr_SetObject(py::module_::import("zonetrace._errors").attr(name).ptr(),
                  str_of(text::printable_lines(error.message)).ptr());
  throw py::error_already_set();
}

void run_interruptibly(std::function<void()> work, const std::function<void()>& stop) {
  std::packaged_task<void()> task(std::move(work));
  std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  while (!ends_soon(done)) {
    if (!is_interrupted()) continue;
    // SQLite forgets an interrupt that comes before its statement starts, so one is not enough.
    constexpr int most_tries = 20;
    for (int tries = 0; stop && tries < most_tries; ++tries) {
      stop();
      if (ends_soon(done)) break;
    }
    throw py::error_already_set();
  }
  done.get();
}

Result<std::string> whole_text(const Producer& produce, const std::function<bool()>& cancelled) {
  std::string text;
  const Result<void> written = produce([&](std::string_view piece) -> Result<void> {
    if (cancelled && cancelled()) return Error{"cancelled"};
    text += piece;
    return {};
  });
  if (!written) return written.error();
  return text;
}

void save_whole(const std::string& path, Producer produce) {
  ask_cancellably([path, produce = std::move(produce)](const auto& cancelled) -> Result<void> {
    auto file = files::AtomicFile::create(path);
    if (!file) return file.error();
    const Result<void> written = produce(
        [&](std::string_view piece) { return cancelled() ? Error{"cancelled"} : (*file)->write(piece); });
    return written ? (*file)->commit() : written;
  });
}

void bind_calls(py::module_& module) {
  py::class_<Interruption, std::shared_ptr<Interruption>>(module, "Interruption")
      .def(py::init<>())
      .def("obey", [](std::shared_ptr<Interruption> self) { obeyed = std::move(self); })
      .def("interrupt", [](Interruption& self) { self.raised = true; });
  module.def("check_output", [](const std::string& path, const std::vector<std::string>& formats,
                                const std::vector<std::string>& inputs) {
    checked(files::check_ending(path, formats));
    for (const std::string& input : inputs) checked(files::spare_input(path, input));
  });
}

}  // namespace zonetrace::python

PYBIND11_MODULE(_core, module) {
  namespace python = zonetrace::python;
  module.attr("version") = ZONETRACE_VERSION;
  python::bind_calls(module);
  python::bind_tables(module);
  python::bind_traces(module);
  python::bind_profiles(module);
  python::bind_exports(module);
}
