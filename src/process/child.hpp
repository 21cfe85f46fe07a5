#pragma once

#include <functional>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include "zonetrace/result.hpp"

namespace zonetrace::process {

/// A command whose process exists before it runs, so that counters or a trace filter can be attached from its
/// first step. Its standard output goes to stderr. It is killed if it still runs when this object goes.
class Child {
 public:
  /// `prepare` runs in the new process, where the system has fork().
  static Result<std::unique_ptr<Child>> create(const std::vector<std::string>& command,
                                               const std::function<void()>& prepare = {});
  virtual ~Child() = default;

  virtual int pid() const = 0;
  virtual std::error_code start() = 0;
  virtual bool running() = 0;
  /// Blocks until it has ended. Another thread may call this.
  virtual void await_end() const = 0;
  virtual void ask_to_end() = 0;
  virtual void force_to_end() = 0;
  /// Such as "exited with status 3". Empty while it runs, and if it succeeded.
  virtual std::string failure() = 0;
};

/// A process of many threads takes a descriptor for each of their counters. Children inherit the limit.
void allow_many_open_files();

}  // namespace zonetrace::process
