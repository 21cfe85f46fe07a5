// Times detection beside libcpuinfo, and a usage sample beside a bare read of /proc/stat.
// Usage: cpu_bench [PATH-OF-libcpuinfo.so]

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "timing.hpp"
#include "zonetrace/cpu.hpp"

namespace {

using Work = std::function<bool()>;

[[noreturn]] void give_up(const char* reason) {
  std::fprintf(stderr, "cpu_bench: %s\n", reason);
  std::exit(1);
}

double microseconds_of(const Work& work, int repeats) {
  const auto checked = [&] {
    if (!work()) give_up("the work that is timed failed");
  };
  return nanoseconds_each(checked, repeats) / 1000;
}

/// libcpuinfo detects once in a process, as most programs will, so each try gets a new one.
double microseconds_in_new_process(const Work& work) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) give_up("no pipe");
  double time = 0;
  const pid_t child = fork();
  if (child == 0) {
    // The first reading of the clock faults its pages in.
    microseconds_of([] { return true; }, 1);
    time = microseconds_of(work, 1);
    _exit(write(ends[1], &time, sizeof time) == sizeof time ? 0 : 1);
  }
  close(ends[1]);
  if (child < 0 || read(ends[0], &time, sizeof time) != sizeof time) give_up("a child process failed");
  close(ends[0]);
  waitpid(child, nullptr, 0);
  return time;
}

/// Takes turns, so that a change in the machine's speed falls on both.
void compare(const char* name, const std::function<double()>& ours, const char* baseline_name,
             const std::function<double()>& baseline) {
  constexpr int rounds = 1001;
  std::vector<double> our_times;
  std::vector<double> baseline_times;
  for (int round = 0; round < rounds; ++round) {
    our_times.push_back(ours());
    baseline_times.push_back(baseline());
  }
  std::printf("%-14s %8.2f us   %-32s %8.2f us   ratio %.2f\n", name, median(our_times), baseline_name,
              median(baseline_times), median(our_times) / median(baseline_times));
  std::fflush(stdout);
}

void compare_detection(const char* library_path) {
  void* library = dlopen(library_path, RTLD_NOW);
  void* initialize = library != nullptr ? dlsym(library, "cpuinfo_initialize") : nullptr;
  if (initialize == nullptr) {
    std::printf("detection      skipped: %s\n", dlerror());
    return;
  }
  // The C++ library binds its own operator new on first use, which no real program leaves to detection.
  std::string().append(100, ' ');
  const Work ours = [] { return !zonetrace::cpu::info().cpus.empty(); };
  const Work theirs = reinterpret_cast<bool (*)()>(initialize);
  const Work with_limits = [&] { return ours() && zonetrace::cpu::limits().allowed; };
  const auto timed = [](const Work& work) { return [&work] { return microseconds_in_new_process(work); }; };
  compare("detection", timed(ours), "cpuinfo_initialize", timed(theirs));
  compare("  and limits", timed(with_limits), "cpuinfo_initialize", timed(theirs));
}

void compare_sampling() {
  constexpr int repeats = 100;
  auto sampler = zonetrace::cpu::UsageSampler::open();
  if (!sampler) give_up(sampler.error().message.c_str());
  std::vector<char> buffer(1 << 20);
  const int kept = open("/proc/stat", O_RDONLY);
  const Work sample = [&] { return sampler->sample().ok(); };
  const Work reread = [&] { return pread(kept, buffer.data(), buffer.size(), 0) > 0; };
  const Work reopen = [&] {
    const int file = open("/proc/stat", O_RDONLY);
    return read(file, buffer.data(), buffer.size()) > 0 && close(file) == 0;
  };
  const auto timed = [](const Work& work) { return [&work] { return microseconds_of(work, repeats); }; };
  compare("usage sample", timed(sample), "pread of /proc/stat, kept open", timed(reread));
  compare("usage sample", timed(sample), "open, read, close of /proc/stat", timed(reopen));
  close(kept);
}

}  // namespace

int main(int argc, char** argv) {
  compare_detection(argc > 1 ? argv[1] : "libcpuinfo.so.0");
  compare_sampling();
}
