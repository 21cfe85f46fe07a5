#pragma once

#include <new>
#include <stdexcept>
#include <string>
#include <utility>

#include "zonetrace/result.hpp"

namespace zonetrace::trace {

/// Ends a load or a question from deep inside it. It never leaves the library: see without_throwing().
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message, ErrorKind kind = ErrorKind::failed)
      : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

/// Runs `work`, and turns a Failure into an Error whose message starts with `prefix`.
template <class T, class Work>
Result<T> without_throwing(Work&& work, const std::string& prefix = {}) {
  try {
    return std::forward<Work>(work)();
  } catch (const Failure& failure) {
    return Error{prefix + failure.what(), failure.kind()};
  } catch (const std::bad_alloc&) {
    return Error{prefix + "out of memory"};
  }
}

}  // namespace zonetrace::trace
