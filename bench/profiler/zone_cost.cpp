// What one zone costs, as a ratio to two bare reads of the cycle counter. Each case is measured in many
// short rounds spread over the run, each beside its own baseline, and the median ratio is printed.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "runtime/profiler/cycle_counter.hpp"
#include "timing.hpp"
#include "zonetrace/profiler.hpp"

namespace {

using namespace std::chrono_literals;
using zonetrace::profiler;
using zonetrace::ZoneMode;

constexpr int passes = 15;
constexpr int rounds_in_a_pass = 11;
constexpr int zones_in_a_round = 100'000;
constexpr int sibling_count = 1000;

/// Stands for the zone's work: the compiler may move nothing across it.
inline void work() { asm volatile("" ::: "memory"); }

[[gnu::noinline]] void two_reads() {
  for (int i = 0; i < zones_in_a_round; ++i) {
    const std::uint64_t start = zonetrace::zones::cycle_counter::read();
    work();
    const std::uint64_t end = zonetrace::zones::cycle_counter::read();
    asm volatile("" : : "r"(start), "r"(end));
  }
}

[[gnu::noinline]] void one_zone() {
  for (int i = 0; i < zones_in_a_round; ++i) {
    ZT_ZONE("zone");
    work();
  }
}

// clang-format off
#define ZONE(id) { ZT_ZONE("zone " id); work(); }
#define TEN(each, id) each(id "0") each(id "1") each(id "2") each(id "3") each(id "4") \
                      each(id "5") each(id "6") each(id "7") each(id "8") each(id "9")
#define ZONES_10(id) ZONE(id "0") ZONE(id "1") ZONE(id "2") ZONE(id "3") ZONE(id "4") \
                     ZONE(id "5") ZONE(id "6") ZONE(id "7") ZONE(id "8") ZONE(id "9")
#define ZONES_100(id) [] () __attribute__((noinline)) { TEN(ZONES_10, id) }();
// clang-format on

/// Each is a ZT_ZONE of its own, so the cost of their code is in the figure too.
[[gnu::noinline]] void sibling_zones() {
  for (int i = 0; i < zones_in_a_round / sibling_count; ++i) {
    ZONES_100("0")
    ZONES_100("1")
    ZONES_100("2")
    ZONES_100("3") ZONES_100("4") ZONES_100("5") ZONES_100("6") ZONES_100("7") ZONES_100("8") ZONES_100("9")
  }
}

[[gnu::noinline]] void enter_and_leave() {
  zonetrace::Profiler& own = profiler();
  const std::string name = "update_world";
  for (int i = 0; i < zones_in_a_round; ++i) {
    own.enter(name);
    work();
    own.leave();
  }
}

[[gnu::noinline]] void why_zone() {
  for (int i = 0; i < zones_in_a_round / 100; ++i) {
    ZT_ZONE_WHY("zone");
    work();
  }
}

struct Case {
  const char* name;
  void (*run)();
  zonetrace::ProfilerOptions options;
  /// For a variant, as a multiple of the last case that is none.
  double target = 0;
  bool is_variant = false;
  /// A second thread runs the same zones all the while.
  bool two_threads = false;
  bool timeline = false;
  /// `run` makes this many times fewer zones than a round has.
  double fewer = 1;
  std::vector<double> times, ratios;
};

void measure(Case& c) {
  profiler().reset(c.options);
  if (c.options.mode == ZoneMode::sampled && !profiler().start_sampling(1ms)) std::abort();
  if (c.timeline && !profiler().start_timeline()) std::abort();
  std::atomic<bool> done = false;
  std::thread other([&] {
    while (c.two_threads && !done) c.run();
  });

  ZT_ZONE("parent");
  c.run();
  for (int round = 0; round < rounds_in_a_pass; ++round) {
    const double baseline = nanoseconds_each(two_reads) / zones_in_a_round;
    c.times.push_back(nanoseconds_each(c.run) / zones_in_a_round * c.fewer);
    c.ratios.push_back(c.times.back() / baseline);
  }
  done = true;
  other.join();
  profiler().stop_sampling();
  profiler().stop_timeline();
}

std::vector<Case> all_cases() {
  std::vector<Case> cases = {{"two reads of the cycle counter", two_reads}};
  for (const Case& plain : {Case{"timed, without percentiles", one_zone, {.percentiles = false}, 1.25},
                            Case{"timed, with percentiles", one_zone},
                            Case{"counts plus sampling", one_zone, {.mode = ZoneMode::sampled}, 0.35}}) {
    cases.push_back(plain);
    cases.push_back({"  on two threads", one_zone, plain.options, 1.3, true, true});
    cases.push_back({"  1,000 sibling zones", sibling_zones, plain.options, 1.3, true});
  }
  cases.push_back({"switched off at run time", one_zone, {.mode = ZoneMode::off}, 0.1});
  cases.push_back({"enter and leave, with a 12-byte run-time name", enter_and_leave});
  cases.push_back({.name = "timed, with the timeline", .run = one_zone, .timeline = true});
  cases.push_back({.name = "ZT_ZONE_WHY", .run = why_zone, .fewer = 100});
  return cases;
}

}  // namespace

int main() {
  std::vector<Case> cases = all_cases();
  for (int pass = 0; pass < passes; ++pass) {
    for (Case& c : cases) measure(c);
  }
  double plain = 1;
  for (const Case& c : cases) {
    const double ratio = median(c.ratios);
    std::printf("%-46s %8.1f ns %7.2f", c.name, median(c.times), ratio);
    if (c.is_variant) std::printf("   %.2f times the plain figure", ratio / plain);
    if (!c.is_variant) plain = ratio;
    const bool missed = (c.is_variant ? ratio / plain : ratio) > c.target;
    if (c.target > 0) std::printf("   target %.2f%s", c.target, missed ? ": MISSED" : "");
    std::printf("\n");
  }
}
