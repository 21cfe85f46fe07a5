// `planted_causes NAME` spends the zone NAME on one known cause, or runs frames of which one is slow for the
// diagnosis NAME. bench/causes.py has the right answers.
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <zonetrace/profiler.hpp>

namespace {

using namespace std::chrono_literals;

constexpr auto planted_time = 60ms;
// What is planted in a frame is less than its usual work, so only a comparison with the others finds it.
constexpr auto usual_frame_time = 11ms;
constexpr auto planted_frame_time = 8ms;

void require(bool done, const char* what) {
  if (done) return;
  std::perror(what);
  std::_Exit(1);
}

void compute(std::chrono::milliseconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end) continue;
}

template <class Work>
std::jthread named_thread(const char* name, Work work) {
  return std::jthread([=] {
    pthread_setname_np(pthread_self(), name);
    work();
  });
}

/// A wait that sleeps at once; std::semaphore would spin and yield first.
class Signal {
 public:
  Signal() { require(pipe(ends_) == 0, "pipe"); }
  void send() const { require(write(ends_[1], "!", 1) == 1, "write"); }
  void wait() const {
    char byte = 0;
    require(read(ends_[0], &byte, 1) == 1, "read");
  }

 private:
  int ends_[2]{};
};

void spinning() {
  ZT_ZONE("spinning");
  compute(planted_time);
}

void sleeping() {
  ZT_ZONE("sleeping");
  std::this_thread::sleep_for(planted_time);
}

/// Threads that are started later stay there too.
void stay_on_this_cpu() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  require(sched_setaffinity(0, sizeof one, &one) == 0, "sched_setaffinity");
}

void cpu_hog() {
  stay_on_this_cpu();
  const Signal started;
  std::atomic<bool> done = false;
  const auto hog = named_thread("hog", [&] {
    started.send();
    while (!done) continue;
  });
  started.wait();
  // On Linux this is the thread's own priority: it now gets a tenth of the core.
  require(setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10) == 0, "setpriority");
  {
    ZT_ZONE("cpu_hog");
    compute(3 * planted_time);
  }
  done = true;
}

void held_mutex() {
  std::mutex mutex;
  const Signal taken;
  const Signal wanted;
  const auto holder = named_thread("holder", [&] {
    const std::lock_guard lock(mutex);
    taken.send();
    wanted.wait();
    ZT_ZONE("hold");
    compute(planted_time);
  });
  taken.wait();
  ZT_ZONE("held_mutex");
  wanted.send();
  const std::lock_guard lock(mutex);
}

void chain() {
  const Signal ready;
  const Signal asked;
  const Signal passed_on;
  const Signal worked;
  const Signal answered;
  const auto worker = named_thread("worker", [&] {
    ready.send();
    passed_on.wait();
    ZT_ZONE("work");
    compute(planted_time);
    worked.send();
  });
  const auto middle = named_thread("middle", [&] {
    ready.send();
    asked.wait();
    passed_on.send();
    worked.wait();
    answered.send();
  });
  ready.wait();
  ready.wait();
  ZT_ZONE("chain");
  asked.send();
  answered.wait();
}

// In the current folder, which must be on a disk.
int uncached_file() {
  std::string name = "planted-XXXXXX";
  const int file = mkstemp(name.data());
  require(file >= 0 && unlink(name.c_str()) == 0, "mkstemp");
  // With no copy into the page cache, nearly all of the time is the disk's.
  fcntl(file, F_SETFL, O_DIRECT);
  return file;
}

void synced_write() {
  const int file = uncached_file();
  alignas(4096) static char block[4 << 20];
  std::memset(block, 'x', sizeof block);
  ZT_ZONE("synced_write");
  for (int i = 0; i < 4; ++i) require(write(file, block, sizeof block) > 0 && fsync(file) == 0, "write");
}

void compute_as_usual() { compute(usual_frame_time); }

template <class Plant>
void run_frames(Plant plant, void (*usual)() = compute_as_usual) {
  constexpr int frames = 15;
  constexpr int slow_frame = 9;
  constexpr auto period = 16'667us;
  auto next = std::chrono::steady_clock::now();
  for (int frame = 0; frame < frames; ++frame) {
    while (next < std::chrono::steady_clock::now()) next += period;
    std::this_thread::sleep_until(next);
    ZT_ZONE("frame");
    usual();
    if (frame == slow_frame) plant();
  }
}

void own_work() {
  run_frames([] { compute(planted_frame_time); }, [] { std::this_thread::sleep_for(usual_frame_time); });
}

void timed_sleep() {
  run_frames([] { std::this_thread::sleep_for(planted_frame_time); });
}

void cpu_contention() {
  stay_on_this_cpu();
  const Signal asked;
  const auto hog = named_thread("hog", [&] {
    const sched_param more_urgent{.sched_priority = 2};
    require(sched_setscheduler(0, SCHED_FIFO, &more_urgent) == 0, "sched_setscheduler");
    asked.wait();
    compute(planted_frame_time);
  });
  run_frames([&] { asked.send(); });
}

void other_thread() {
  const Signal asked;
  const Signal answered;
  const auto worker = named_thread("worker", [&] {
    asked.wait();
    compute(planted_frame_time);
    answered.send();
  });
  run_frames([&] {
    asked.send();
    answered.wait();
  });
}

void marked_lock() {
  std::mutex mutex;
  const Signal taken;
  const Signal wanted;
  std::atomic<pid_t> owner = 0;
  const auto holder = named_thread("holder", [&] {
    const std::lock_guard lock(mutex);
    owner = gettid();
    taken.send();
    wanted.wait();
    compute(planted_frame_time);
  });
  taken.wait();
  // As Android's runtime words it.
  const std::string marker = "Lock contention on a monitor lock (owner tid: " + std::to_string(owner) + ")";
  run_frames([&] {
    ZT_ZONE_DYNAMIC(marker);
    wanted.send();
    const std::lock_guard lock(mutex);
  });
}

void disk() {
  const int file = uncached_file();
  alignas(4096) static char block[1 << 20];
  std::memset(block, 'x', sizeof block);
  run_frames([&] {
    const auto end = std::chrono::steady_clock::now() + planted_frame_time;
    while (std::chrono::steady_clock::now() < end)
      require(write(file, block, sizeof block) > 0 && fsync(file) == 0, "write");
  });
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> causes = {{"spinning", spinning},
                                                    {"sleeping", sleeping},
                                                    {"cpu_hog", cpu_hog},
                                                    {"held_mutex", held_mutex},
                                                    {"chain", chain},
                                                    {"synced_write", synced_write},
                                                    {"own_work", own_work},
                                                    {"timed_sleep", timed_sleep},
                                                    {"cpu_contention", cpu_contention},
                                                    {"other_thread", other_thread},
                                                    {"lock", marked_lock},
                                                    {"disk", disk}};
  const auto cause = causes.find(argc == 2 ? argv[1] : "");
  if (cause == causes.end()) {
    std::fputs("usage: planted_causes NAME, which is one of:\n", stderr);
    for (const auto& [name, plant] : causes) std::fprintf(stderr, "  %s\n", name.c_str());
    return 2;
  }
  // Where it is allowed, this keeps the machine's other work from becoming the cause.
  setpriority(PRIO_PROCESS, 0, -20);
  const sched_param real_time{.sched_priority = 1};
  if (cause->first != "cpu_hog") sched_setscheduler(0, SCHED_FIFO, &real_time);
  cause->second();
}
