#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "zonetrace/table.hpp"

// How Python calls the library. The package around this module has the defaults, the checks and the
// docstrings.
namespace zonetrace::python {

namespace py = pybind11;

void bind_calls(py::module_& module);
void bind_tables(py::module_& module);
void bind_traces(py::module_& module);
void bind_profiles(py::module_& module);
void bind_exports(py::module_& module);

/// Stray bytes become U+FFFD.
py::str str_of(std::string_view text);
py::list strs_of(const std::vector<std::string>& texts);
/// None, an integer, a real or a str.
Value value_of(py::handle object);

[[noreturn]] void raise(const Error& error);

template <class T>
T checked(Result<T> result) {
  if (!result) raise(result.error());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// Runs `work` on a thread of its own, and waits for it without the interpreter lock. On Ctrl-C it calls
/// `stop` and raises; work that is slow to end is then left to end alone, so it must own all that it touches.
void run_interruptibly(std::function<void()> work, const std::function<void()>& stop);

/// The same for work that gives a Result.
template <class Work>
auto ask(Work work, const std::function<void()>& stop = {}) {
  const auto result = std::make_shared<std::optional<decltype(work())>>();
  run_interruptibly([result, work = std::move(work)]() mutable { result->emplace(work()); }, stop);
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

using Producer = std::function<Result<void>(const TextSink&)>;

/// All that `produce` writes, unless it is cancelled on the way.
Result<std::string> whole_text(const Producer& produce, const std::function<bool()>& cancelled = {});

/// Writes the file whole or, after an error or Ctrl-C, not at all. `produce` must own all that it touches.
void save_whole(const std::string& path, Producer produce);

}  // namespace zonetrace::python
