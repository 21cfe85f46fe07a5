#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "process/child.hpp"
#include "process/posix/descriptor.hpp"

namespace zonetrace::record {

using process::Child;

/// From now on, a signal that would end the program is only counted, so that it can clean up.
void count_stop_signals();
int stop_signal_count();

/// As Child::create(), but throws trace::Failure.
std::unique_ptr<Child> create_child(const std::vector<std::string>& command,
                                    const std::function<void()>& prepare);
bool ends_within(Child& child, std::chrono::milliseconds time);

/// A copy of this process that does `work`, which must not throw, if this one dies while the object exists.
class Watchdog {
 public:
  explicit Watchdog(const std::function<void()>& work);
  ~Watchdog();

 private:
  process::Pipe all_clear_;
  pid_t pid_ = 0;
};

}  // namespace zonetrace::record
