#include <chrono>
#include <thread>
#include <zonetrace/profiler.hpp>

using namespace std::chrono_literals;

// Stands for real work.
void compute(std::chrono::microseconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end) continue;
}

void load_level() {
  ZT_ZONE_WHY("load_level");          // also learns why it was slow
  std::this_thread::sleep_for(70ms);  // the disk
  compute(30ms);
}

void physics(int frame) {
  ZT_FUNCTION();
  compute(frame == 90 ? 25ms : 3ms);  // one bad frame
}

void render() {
  ZT_FUNCTION();
  compute(1ms);
}

int main() {
  load_level();
  for (int frame = 0; frame < 120; ++frame) {
    ZT_ZONE("frame");
    physics(frame);
    render();
  }
  zonetrace::profiler().show();
}
