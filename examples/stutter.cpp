// A game loop that stutters now and then. docs/record.md finds out why.
#include <chrono>
#include <mutex>
#include <thread>
#include <zonetrace/profiler.hpp>

#ifdef __linux__
#include <pthread.h>
#endif

namespace {

using namespace std::chrono_literals;

std::mutex world;

// Stands for real work.
void compute(std::chrono::microseconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end) continue;
}

void physics() {
  ZT_ZONE("physics");
  const std::lock_guard lock(world);
  compute(3ms);
}

void render() {
  ZT_ZONE("render");
  compute(2ms);
}

void autosave() {
#ifdef __linux__
  pthread_setname_np(pthread_self(), "autosave");
#endif
  for (int save = 0; save < 3; ++save) {
    std::this_thread::sleep_for(500ms);
    const std::lock_guard lock(world);
    ZT_ZONE("compress_save");
    compute(50ms);
  }
}

}  // namespace

int main() {
  std::thread saver(autosave);
  for (int frame = 0; frame < 120; ++frame) {
    const auto next_frame = std::chrono::steady_clock::now() + 16667us;
    {
      ZT_ZONE("frame");
      physics();
      render();
    }
    std::this_thread::sleep_until(next_frame);
  }
  saver.join();
}
