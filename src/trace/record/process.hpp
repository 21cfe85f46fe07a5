#pragma once

#include <chrono>
#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "trace/record/descriptor.hpp"

namespace zonetrace::record {

/// While one exists, a signal that would end the program is only counted, so that it can clean up.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  static int count();

 private:
  std::vector<std::pair<int, struct sigaction>> replaced_;
};

struct Pipe {
  Pipe();
  Descriptor read_end;
  Descriptor write_end;
};

/// A process that is forked at once, and runs its command only after start().
class Child {
 public:
  /// `prepare` runs in the new process, whose standard output is by then our standard error.
  Child(const std::vector<std::string>& command, const std::function<void()>& prepare);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { stop(); }

  pid_t pid() const { return pid_; }
  void start();
  bool running();
  bool ends_within(std::chrono::milliseconds time);
  /// Ends it and its descendants, if it still runs.
  void stop();
  /// Such as "make exited with status 2". Empty while it runs, and if it succeeded.
  std::string failure() const;
  /// The errno of a command that could not start, or 0.
  int start_error() const { return start_error_; }

 private:
  std::string name_;
  pid_t pid_ = 0;
  Pipe gate_;
  Pipe errors_;
  int start_error_ = 0;
  std::optional<int> status_;
};

/// A copy of this process that does `work`, which must not throw, if this one dies while the object exists.
class Successor {
 public:
  explicit Successor(const std::function<void()>& work);
  Successor(const Successor&) = delete;
  Successor& operator=(const Successor&) = delete;
  ~Successor();

 private:
  Pipe lifeline_;
  pid_t pid_ = 0;
};

}  // namespace zonetrace::record
