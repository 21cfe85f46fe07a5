#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/trace.hpp"

namespace zonetrace::test {

inline constexpr std::int64_t ms = 1'000'000;

/// Fails the test, by an exception, if the text cannot be loaded.
Trace load(std::string text);
Trace load_example();
std::string error_of(std::string text);

/// "1,a,NULL; 2,b,3".
std::string rows_of(const Result<Table>& table, const std::vector<std::string>& columns = {});
std::string ask(const Trace& trace, std::string_view sql);
std::string ask(std::string text, std::string_view sql);
/// The diagnostic's count, or 0.
std::int64_t diagnosed(const Trace& trace, const std::string& name);

/// Writes a trace. Thread 7 is called "t7", and times are nanoseconds.
class Script {
 public:
  /// Later events happen then, on that CPU.
  Script& at(std::int64_t ts, int cpu = 0);
  Script& flags(std::string letters);
  /// A `tgid` of 0 is unknown.
  Script& log(int tid, std::string_view body, int tgid = 0);
  Script& mark(int tid, std::string_view marker);
  Script& switch_to(int prev, std::string_view state, int next);
  Script& wake(int waker, int woken, std::string_view event = "sched_waking");
  Script& line(std::string_view text);

  operator std::string() const { return text_; }

 private:
  std::string name(int tid) const;

  std::string text_;
  std::int64_t ts_ = 0;
  int cpu_ = 0;
  std::string flags_ = "d..2";
};

}  // namespace zonetrace::test
