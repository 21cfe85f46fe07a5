#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <ctime>

#include "runtime/profiler/scheduler_text.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {

std::optional<std::int64_t> time_waiting_for_cpu(std::int64_t thread_id) {
  const KeepLastError kept;
  const std::string path = "/proc/self/task/" + std::to_string(thread_id) + "/schedstat";
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  std::array<char, 96> text{};
  const ssize_t size = read(descriptor, text.data(), text.size());
  ::close(descriptor);
  return wait_in_schedstat({text.data(), size > 0 ? static_cast<std::size_t>(size) : 0});
}

std::optional<std::int64_t> process_cpu_time() {
  timespec time{};
  if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time) != 0) return std::nullopt;
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

}  // namespace zonetrace::zones::os
