#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "zonetrace/result.hpp"

namespace zonetrace::cli::probe {

/// A command whose process exists before it runs, so that counters can be attached from its first step.
/// Its standard output goes to stderr. It is killed if it has not been finished.
class Child {
 public:
  static Result<std::unique_ptr<Child>> prepare(const std::vector<std::string>& command);
  virtual ~Child() = default;

  virtual std::int64_t pid() const = 0;
  virtual Result<void> start() = 0;
  /// Blocks until it has ended. Another thread may call this.
  virtual void await_end() const = 0;
  virtual void ask_to_end() = 0;
  virtual void force_to_end() = 0;
  /// Once it has ended: "exited with status 3", or empty if it succeeded.
  virtual std::string finish() = 0;
};

/// A process of many threads takes a descriptor for each of their counters. Children inherit the limit.
void allow_many_open_files();

}  // namespace zonetrace::cli::probe
