#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>

#include "runtime/profiler/system.hpp"
#include "zonetrace/profiler.hpp"

// A busy machine can make anything longer but nothing shorter. So these tests check lower bounds, and
// upper bounds only against times that they measured around the zone.
namespace zonetrace::profiler_tests {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;
using Steady = std::chrono::steady_clock;

/// What the two clocks may differ by.
constexpr nanoseconds slack = 50us;

inline void spin(nanoseconds time) {
  for (const auto end = Steady::now() + time + slack; Steady::now() < end;) continue;
}

inline void pass(nanoseconds time) {
  for (const auto end = Steady::now() + time + slack; Steady::now() < end;) std::this_thread::sleep_for(1ms);
}

template <class Condition>
void wait_until(Condition condition) {
  while (!condition()) std::this_thread::sleep_for(1ms);
}

inline void one_call(Profiler& profiler, std::string_view name) {
  profiler.enter(name);
  profiler.leave();
}

/// The whole shape of a profile in one string.
inline std::string calls_of(const Profiler& profiler) { return profiler.folded(Weight::calls); }

inline PathStats path_of(const Profile& profile, std::string_view path) {
  for (const PathStats& known : profile.paths()) {
    if (known.path == path) return known;
  }
  ADD_FAILURE() << "no path " << path << " in\n" << profile.folded(Weight::calls);
  return {};
}

inline PathStats path_of(const Profiler& profiler, std::string_view path) {
  return path_of(profiler.snapshot(), path);
}

inline void expect_totals_add_up(const Profile& profile) {
  nanoseconds selves{}, roots{};
  for (const PathStats& path : profile.paths()) {
    EXPECT_GE(path.self.count(), 0) << path.path;
    selves += path.self;
    if (path.depth == 0) roots += path.total;
  }
  EXPECT_EQ(selves.count(), roots.count());
}

inline testing::AssertionResult has(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no '" << part << "' in:\n" << text;
}

inline std::string read_file(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

class Folder {
 public:
  Folder() { std::filesystem::create_directories(path_); }
  Folder(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                ("zonetrace-profiler-" + std::to_string(zones::os::process_id()));
};

/// Gives a test the default profiler as new.
inline Profiler& fresh_default() {
  profiler().reset({});
  return profiler();
}

}  // namespace zonetrace::profiler_tests
