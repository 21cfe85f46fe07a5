#include <mutex>
#include <shared_mutex>

#include "calls.hpp"
#include "zonetrace/batch.hpp"

namespace zonetrace::python {
namespace {

/// What the library's threads share with the caller. It holds no reference to a Python object, as any thread
/// may be the last to let it go.
struct Batch {
  py::handle question;
  std::atomic<bool> cancelled = false;
  /// Shared by the threads that are in Python.
  std::shared_timed_mutex in_python;
  std::mutex answers_mutex;
  std::vector<BatchAnswer> answers;

  /// The function gives a table, or why there is none.
  Result<Table> call_question(const Trace& loaded, const std::string& path) {
    const std::shared_lock inside(in_python);
    if (cancelled) return Error{"cancelled"};
    const py::gil_scoped_acquire lock;
    if (cancelled) return Error{"cancelled"};
    batch_cancelled = &cancelled;
    try {
      const py::object rows = py::reinterpret_borrow<py::object>(question)(loaded, py::bytes(path));
      if (py::isinstance<Table>(rows)) return rows.cast<Table>();
      return Error{value_of(rows).text()};
    } catch (const py::error_already_set&) {
      if (cancelled) return Error{"cancelled"};
      throw;
    }
  }

  /// Waits for the threads to leave Python, where the interpreter's exit would abort them.
  void cancel() {
    cancelled = true;
    for (bool left = false; !left;) {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      const py::gil_scoped_release unlocked;
      left = std::unique_lock(in_python, std::chrono::milliseconds(50)).owns_lock();
    }
  }
};

/// `take` runs on the calling thread.
void ask_files(const std::vector<std::string>& paths, const py::function& question, LoadOptions load,
               const py::function& take) {
  const auto batch = std::make_shared<Batch>();
  batch->question = question;
  load.cancelled = [batch] { return batch->cancelled.load(); };
  const auto keep = [batch](BatchAnswer answer) -> Result<void> {
    if (batch->cancelled) return Error{"cancelled"};
    const std::lock_guard lock(batch->answers_mutex);
    batch->answers.push_back(std::move(answer));
    return {};
  };
  const auto pass_on = [&] {
    std::unique_lock lock(batch->answers_mutex);
    const std::vector<BatchAnswer> ready = std::exchange(batch->answers, {});
    lock.unlock();
    for (const auto& [path, rows, warnings] : ready)
      take(rows ? py::cast(*rows) : py::bytes(rows.error().message), strs_of(warnings));
  };
  ask([=] { return ask_each(paths, std::bind_front(&Batch::call_question, batch), load, keep); },
      [&] { batch->cancel(); }, pass_on);
  pass_on();
}

/// A batch of no files only checks its query.
void check_query(const std::string& sql, const py::object& given, const Filter& filter) {
  BatchOptions options = parameters_of(given);
  options.filter = filter;
  checked(query_each({}, sql, options, {}));
}

}  // namespace

void bind_batches(py::module_& module) {
  module.def("ask_each", ask_files);
  module.def("check_query", check_query);
  module.def("find_traces", [](const std::vector<std::string>& paths) {
    py::list found;
    for (const std::string& path : ask([=] { return find_traces(paths); })) found.append(py::bytes(path));
    return found;
  });
}

}  // namespace zonetrace::python
