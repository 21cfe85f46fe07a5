#include "cli/probe/stat/self_test.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <thread>

#include "cli/probe/stat/choice.hpp"
#include "cli/probe/stat/known_loop.hpp"
#include "cli/probe/views/cpu_views.hpp"
#include "cli/probe/views/stat_views.hpp"
#include "runtime/counters/live.hpp"
#include "runtime/counters/names.hpp"
#include "runtime/counters/platform.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cli::probe {
namespace {

using counters::CounterSet;

struct Checks {
  TableBuilder rows{{{"check"}, {"verdict"}, {"detail"}}};
  bool failed = false;

  void tell(std::string_view check, const std::string& detail) { rows.add_row({check, "info", detail}); }
  void judge(std::string_view check, bool good, const std::string& detail) {
    rows.add_row({check, good ? "ok" : "FAILED", detail});
    failed = failed || !good;
  }
  void lack(std::string_view check, std::string_view reason, std::string_view remedy) {
    rows.add_row({check, "unavailable", with_remedy(reason, remedy)});
  }
  /// Reports the reading if it has no value.
  bool has_value(std::string_view check, const counters::Reading& reading) {
    if (!reading.value) lack(check, reading.reason, reading.remedy);
    return reading.value.has_value();
  }
};

bool is_near(double value, double expected, double tolerance) {
  return std::abs(value - expected) <= tolerance * expected;
}

void describe_device(Checks& checks, const counters::Catalog& catalog) {
  const auto files = cpu::platform::live_source();
  checks.tell("zonetrace", fmt::format("{}, {}-bit", ZONETRACE_VERSION, 8 * sizeof(void*)));
  const cpu::Info& info = cpu::info();
  checks.tell("chip", fmt::format("{} ({}, {} CPUs)", info.chip.empty() ? "unnamed" : info.chip,
                                  info.architecture, info.cpus.size()));
  for (const std::string name : {"osrelease", "perf_event_paranoid"}) {
    if (const cpu::FileContent file = files->read("proc/sys/kernel/" + name))
      checks.tell("kernel." + name, std::string(cpu::trim(file.bytes)));
  }
  for (const counters::Provider& provider : catalog.providers) {
    if (!provider.device.empty()) checks.tell(provider.name, provider.device);
    if (!provider.reason.empty()) checks.lack(provider.name, provider.reason, provider.remedy);
  }
}

/// perf's software events against the accounts that the system keeps apart from them.
void check_software_events(Checks& checks, const counters::Catalog& catalog) {
  const std::vector<std::string> names = {"cpu.time", "cpu.page_faults"};
  counters::Sources accounts;
  accounts.push_back(counters::make_usage_source());
  const counters::Options whole_process{counters::Scope::process};
  CounterSet theirs = *counters::open_set(accounts, steady_now, names, whole_process);
  CounterSet ours = *CounterSet::open(names, whole_process);
  theirs.sample();
  ours.sample();
  std::vector<char> memory(std::size_t{48} << 20, 1);
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  for (volatile char* const first = memory.data(); std::chrono::steady_clock::now() < end;) *first = 2;
  const auto got = ours.sample(), expected = theirs.sample();

  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!checks.has_value(names[i], got[i])) continue;
    const std::string shown = format_amount(*got[i].value, got[i].unit);
    if (catalog.find(names[i])->provider != "perf" || !expected[i].value) {
      checks.judge(names[i], *got[i].value > 0, shown + ", from the system's own accounts");
      continue;
    }
    // perf's clock runs on while a hypervisor or an interrupt has the CPU, and theirs may not.
    checks.judge(names[i], is_near(*got[i].value, *expected[i].value, 0.25),
                 shown + "; the system's own accounts say " + format_amount(*expected[i].value, got[i].unit));
  }
}

/// The calling thread stays on the cores of `suffix`, which is a class or empty.
void check_loop(Checks& checks, const std::string& suffix) {
  const std::vector<std::string> names = {"cpu.instructions" + suffix, "cpu.cycles" + suffix,
                                          "cpu.instructions"};
  CounterSet set = *CounterSet::open(names, {.user_only = true});
  set.sample();
  const std::optional<std::uint64_t> length = run_known_loop(20'000'000);
  const auto got = set.sample();
  if (!length) return checks.lack(names[0], "this build has no loop of known length", "");
  const auto expected = static_cast<double>(*length);
  if (checks.has_value(names[0], got[0])) {
    const double tolerance = got[0].share < 1 ? 0.1 : 0.01;
    checks.judge(names[0],
                 is_near(*got[0].value, expected, tolerance) &&
                     is_near(got[2].value.value_or(expected), expected, tolerance),
                 fmt::format("{} in a loop of {}, counted {:.0f}% of the time",
                             format_amount(*got[0].value, got[0].unit), format_amount(expected, got[0].unit),
                             100 * got[0].share));
  }
  // Each round waits for the one before it, but Windows' cycles may be far slower than the core's.
  if (checks.has_value(names[1], got[1])) {
    const double per_round = *got[1].value / expected * 2;
    checks.judge(names[1], per_round > 0.1 && per_round < 16,
                 fmt::format("{:.2f} for each round of that loop", per_round));
  }
}

void check_cores(Checks& checks) {
  const std::vector<std::string> by_class = split_by_class({"cpu.cycles"});
  if (by_class.empty()) return check_loop(checks, "");
  for (const std::string& name : std::span(by_class).subspan(1)) {
    std::thread([&] {
      const std::string suffix = name.substr(name.find('@'));
      const auto pinned = cpu::pin_thread(*counters::canonical_name(name)->core_class);
      pinned ? check_loop(checks, suffix) : checks.lack(name, pinned.error().message, "");
    }).join();
  }
}

void check_gpu(Checks& checks, const counters::Catalog& catalog) {
  std::vector<std::string> names = {"wall.time"};
  for (const counters::Counter& counter : catalog.counters) {
    const bool wanted = counter.name.starts_with("gpu.") || counter.name == "adreno.ALWAYSON";
    if (wanted && counter.available()) names.push_back(counter.name);
  }
  if (names.size() == 1) return;
  CounterSet set = *CounterSet::open(names);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  const auto readings = set.sample();
  const double seconds = *readings[0].value / 1e9;
  for (const counters::Reading& reading : readings.subspan(1)) {
    if (!checks.has_value(reading.name, reading)) continue;
    const std::string shown = format_amount(*reading.value, reading.unit) + " in " +
                              format_amount(*readings[0].value, readings[0].unit);
    if (reading.name == "adreno.ALWAYSON") {
      checks.judge(reading.name, *reading.value > 0 && *reading.value < 1.05 * 19.2e6 * seconds,
                   shown + "; it ticks at 19.2 MHz while the GPU has power");
    } else if (reading.name == "gpu.cycles") {
      checks.judge(reading.name, *reading.value < 3e9 * seconds, shown + "; no phone's GPU reaches 3 GHz");
    } else {
      checks.tell(reading.name, shown + " (" + catalog.find(reading.name)->formula + ")");
    }
  }
}

/// 0 if unknown. On Windows the path lacks a drive, and Wine would list the files of its shared server.
std::size_t open_files() {
  constexpr const char* folder = "/proc/self/fd";
  return std::filesystem::path(folder).is_absolute() ? cpu::list_folder(folder).size() : 0;
}

}  // namespace

Result<Exit> run_self_test(Output output) {
  Checks checks;
  const std::size_t files_before = open_files();
  const counters::Catalog catalog = counters::list();
  describe_device(checks, catalog);
  check_software_events(checks, catalog);
  check_cores(checks);
  check_gpu(checks, catalog);
  if (const std::size_t files = open_files(); files_before > 0)
    checks.judge("clean-up", files == files_before,
                 fmt::format("{} files open before, {} after", files_before, files));
  // It is to be copied from the terminal, so nothing is cut.
  output.wide = true;
  auto printed = output.print(std::move(checks.rows).finish());
  return printed && checks.failed ? Exit::failed : printed;
}

}  // namespace zonetrace::cli::probe
