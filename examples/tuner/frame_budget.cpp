// Gives a rope solver as many iterations as fit in 2 ms, while the scene grows and the device heats up.
#include <chrono>
#include <cstdio>

#include "ropes.hpp"
#include "zonetrace/tuner.hpp"

int main() {
  using namespace std::chrono_literals;
  example::Ropes ropes(40);
  zonetrace::Budget solver("solver", {"iterations", 1, 200}, 2ms);

  for (int frame = 1; frame <= 900; ++frame) {
    solver.run([&](int iterations) { ropes.step(iterations); });
    if (frame % 100 == 0) {
      std::printf("frame %d: %d iterations, ropes %.1f%% too long\n", frame, solver.best().value,
                  100 * ropes.stretch());
    }
    if (frame == 300) {
      std::puts("half as many ropes again");
      ropes.add(20);
    }
    if (frame == 600) {
      std::puts("the device is said to be close to throttling");
      solver.set_thermal_headroom(0.95);  // On Android, from AThermal_getThermalHeadroom.
    }
  }
  std::printf("\n%s", solver.explain().c_str());
}
