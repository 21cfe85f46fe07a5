#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "zonetrace/batch.hpp"
#include "zonetrace/compare.hpp"
#include "zonetrace/save.hpp"

// How Python calls the library. The package around this module has the defaults, the checks and the
// docstrings.
namespace zonetrace::python {

namespace py = pybind11;

void bind_tables(py::module_& module);
void bind_traces(py::module_& module);
void bind_profiles(py::module_& module);
void bind_exports(py::module_& module);
void bind_batches(py::module_& module);

/// Stray bytes become U+FFFD.
py::str str_of(std::string_view text);
py::list strs_of(const std::vector<std::string>& texts);
/// None, an integer, a real or a str.
Value value_of(py::handle object);
/// Sets only the parameters: of a list, or of a dict.
BatchOptions parameters_of(const py::object& given);

/// A Trace gave its warnings when it was loaded.
inline py::list new_warnings(const Run& run, const std::vector<std::string>& warnings) {
  return std::holds_alternative<Trace>(run.source) ? py::list() : strs_of(warnings);
}

[[noreturn]] void raise(const Error& error);

template <class T>
T checked(Result<T> result) {
  if (!result) raise(result.error());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// Only the main thread sees Ctrl-C. A batch's threads learn of it through this.
inline thread_local const std::atomic<bool>* batch_cancelled = nullptr;

/// Runs `work` on a thread of its own, and waits for it without the interpreter lock, but for calls of
/// `meanwhile`. On Ctrl-C it calls `stop` and raises; work that is slow to end is then left to end alone, so
/// it must own all that it touches.
void run_interruptibly(std::function<void()> work, const std::function<void()>& stop,
                       const std::function<void()>& meanwhile);

/// The same for work that gives a Result.
template <class Work>
auto ask(Work work, const std::function<void()>& stop = {}, const std::function<void()>& meanwhile = {}) {
  const auto result = std::make_shared<std::optional<decltype(work())>>();
  run_interruptibly([result, work = std::move(work)]() mutable { result->emplace(work()); }, stop, meanwhile);
  return checked(std::move(**result));
}

/// As ask(), for work that takes a function by which it can poll whether to end.
template <class Work>
auto ask_cancellably(Work work) {
  const auto cancelled = std::make_shared<std::atomic<bool>>(false);
  return ask([cancelled,
              work = std::move(work)]() mutable { return work([cancelled] { return cancelled->load(); }); },
             [cancelled] { *cancelled = true; });
}

/// Makes an error call the file `name`, as its path may be a temporary one.
template <class T>
Result<T> naming(const std::string& name, const std::string& path, Result<T> result) {
  if (result || !result.error().message.starts_with(path + ":")) return result;
  return Error{name + result.error().message.substr(path.size()), result.error().kind};
}

using Producer = std::function<Result<void>(const TextSink&)>;

/// Writes the file whole or, after an error or Ctrl-C, not at all. `produce` must own all that it touches.
void save_whole(const std::string& path, Producer produce, const SaveOptions& options);

}  // namespace zonetrace::python
