#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>

#include "runtime/counters/platform.hpp"
#include "runtime/platform/posix/counter_tasks.hpp"

namespace zonetrace::counters::platform {
namespace {

UsageCounts counts_from(const rusage& usage) {
  const auto number = [](auto value) { return static_cast<std::uint64_t>(value); };
  UsageCounts counts;
  counts.values[UsageCounts::time] = number(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1'000'000'000 +
                                     number(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
  counts.values[UsageCounts::minor_faults] = number(usage.ru_minflt);
  counts.values[UsageCounts::major_faults] = number(usage.ru_majflt);
  counts.values[UsageCounts::page_faults] = number(usage.ru_minflt) + number(usage.ru_majflt);
  counts.values[UsageCounts::context_switches] = number(usage.ru_nvcsw) + number(usage.ru_nivcsw);
  return counts;
}

UsageCounts counts_of(int who) {
  rusage usage{};
  return getrusage(who, &usage) == 0 ? counts_from(usage) : UsageCounts();
}

/// `sign` is 1 to add, or -1 to subtract.
UsageCounts combined(UsageCounts counts, const UsageCounts& other, int sign) {
  for (std::size_t field = 0; field < UsageCounts::field_count; ++field) {
    if (counts.values[field] && other.values[field])
      *counts.values[field] += static_cast<std::uint64_t>(sign) * *other.values[field];
  }
  return counts;
}

class PosixUsage final : public UsageReader {
 public:
  explicit PosixUsage(const Options& options)
      : scope_(options.scope), pid_(options.pid == getpid() ? 0 : options.pid) {
    if (scope_ == Scope::command) earlier_children_ = counts_of(RUSAGE_CHILDREN);
  }

  Lack lack_of(UsageCounts::Field field) const override {
    const bool other = scope_ == Scope::process && pid_ != 0;
    UsageCounts ignored;
    if (field == UsageCounts::cycles) return {"this system gives programs no count of cycles"};
    if (other && (field == UsageCounts::context_switches || !read_other_process(pid_, ignored)))
      return {"this system does not give it for another process"};
    if (rusage usage{}; scope_ == Scope::thread && field != UsageCounts::time && !read_thread_usage(usage))
      return {"this system does not give it for one thread"};
    return {};
  }

  UsageCounts read() override {
    if (scope_ == Scope::thread) return read_thread();
    if (pid_ == 0) return combined(counts_of(RUSAGE_SELF), counts_of(RUSAGE_CHILDREN), 1);
    siginfo_t ignored{};
    const bool waited_for = scope_ == Scope::command && waitid(P_PID, static_cast<id_t>(pid_), &ignored,
                                                               WEXITED | WNOHANG | WNOWAIT) != 0;
    if (waited_for) return combined(counts_of(RUSAGE_CHILDREN), earlier_children_, -1);
    UsageCounts counts{.trouble = scope_ == Scope::command
                                      ? "it is known only for the whole of the command's run"
                                      : "the process has ended"};
    read_other_process(pid_, counts);
    return counts;
  }

 private:
  UsageCounts read_thread() const {
    if (pthread_equal(pthread_self(), thread_) == 0)
      return {.trouble = "without perf, only the thread that opened the set can sample it"};
    rusage usage{};
    UsageCounts counts = read_thread_usage(usage) ? counts_from(usage) : UsageCounts();
    // getrusage gives a thread's time only as of its last tick.
    if (timespec now{}; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) == 0) {
      counts.values[UsageCounts::time] =
          static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(now.tv_nsec);
    }
    return counts;
  }

  Scope scope_;
  std::int64_t pid_;
  pthread_t thread_ = pthread_self();
  UsageCounts earlier_children_;
};

}  // namespace

std::unique_ptr<UsageReader> open_usage(const Options& options) {
  return std::make_unique<PosixUsage>(options);
}

bool process_exists(std::int64_t pid) {
  return (kill(static_cast<pid_t>(pid), 0) == 0 || errno != ESRCH) && !is_zombie(pid);
}

}  // namespace zonetrace::counters::platform
