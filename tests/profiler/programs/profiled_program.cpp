// A program with zones that knows nothing of saving them.
#include <chrono>
#include <cstdlib>
#include <filesystem>

#include "zonetrace/profiler.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace {

struct Subsystem {
  ~Subsystem() { ZT_ZONE("static destructor"); }
} const subsystem;

}  // namespace

int main([[maybe_unused]] int argc, char** /*argv*/) {
  ZT_ZONE("main");
  for (int i = 0; i < 3; ++i) {
    ZT_ZONE("step");
    std::filesystem::current_path(i % 2 == 0 ? "elsewhere" : "..");
    // Folded stacks may count whole milliseconds, and leave out a path that took none.
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
    while (std::chrono::steady_clock::now() < end) {
    }
  }
#ifndef _WIN32
  if (argc > 1 && fork() == 0) {
    ZT_ZONE("child");
    std::exit(0);
  }
  wait(nullptr);
#endif
  std::exit(0);
}
