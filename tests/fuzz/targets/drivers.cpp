// The fake drivers of tests/counters, with damaged replies. An input's first line picks the device, and its
// second names the counters. Each further line "N VALUE" puts VALUE in place of the Nth number that the
// driver writes, and "fail N" fails the Nth system call. Files in sysfs follow, after lines "== path".

#include <cmath>

#include "counters/fakes/kbase.hpp"
#include "counters/fakes/kgsl.hpp"
#include "counters/fakes/perf.hpp"
#include "fuzz/target.hpp"

// The fakes want it. counted_allocations would replace the sanitizer's operator new, which checks more.
std::atomic<long> allocations = 0;

namespace zonetrace::fuzz {
namespace {

using namespace counters::test;

/// Its numbers are hexadecimal.
struct DriverScript {
  std::string device;
  std::uint64_t id = 0;
  std::uint16_t major = 0, minor = 0;
  std::vector<std::string> counters;
  std::map<std::uint64_t, std::uint64_t> replacements;
  int failing_call = -1;

  explicit DriverScript(std::string_view text) {
    const auto number = [](std::string_view word) {
      return cpu::parse_unsigned(std::string("0x").append(word)).value_or(0);
    };
    std::string_view line = cpu::take_line(text);
    device = cpu::take_word(line);
    id = number(cpu::take_word(line));
    major = static_cast<std::uint16_t>(number(cpu::take_word(line)));
    minor = static_cast<std::uint16_t>(number(cpu::take_word(line)));
    for (line = cpu::take_line(text); !line.empty();) counters.emplace_back(cpu::take_word(line));
    while (!text.empty()) {
      line = cpu::take_line(text);
      const std::string_view place = cpu::take_word(line);
      const std::uint64_t value = number(cpu::take_word(line));
      if (place == "fail") {
        failing_call = static_cast<int>(value);
      } else {
        replacements[number(place)] = value;
      }
    }
  }
};

const cpu::Info& big_and_little() {
  using enum cpu::CoreClass;
  static const cpu::Info info{
      .cpus = {{.id = 0, .core_class = efficiency}, {.id = 1, .core_class = performance}}};
  return info;
}

void check_readings(std::span<const counters::Reading> readings) {
  for (const counters::Reading& reading : readings) {
    require(reading.value.has_value() == reading.reason.empty(), "a reading has a value or a reason",
            reading.name);
    require(std::isfinite(reading.value.value_or(0)), "a value is a number", reading.name);
    require(reading.share >= 0 && reading.share <= 1, "a share is from 0 to 1", reading.name);
  }
}

void count_with(FakeKernel& kernel, const DriverScript& script, const std::function<void()>& work) {
  std::uint64_t written = 0;
  const Tampering tampering([&](std::uint64_t value) {
    const auto found = script.replacements.find(written++);
    return found == script.replacements.end() ? value : found->second;
  });
  auto set = counters::open_set(kernel.sources(), fake_now, script.counters, {});
  for (int i = 0; set && i < 2; ++i) {
    work();
    check_readings(set->sample());
    check_readings(set->totals());
  }
}

void read_driver(std::string_view input) {
  fake_time = 0;
  FakeKernel kernel;
  kernel.files = files_in(input);
  const DriverScript script(kernel.files[""]);
  kernel.failing_call = script.failing_call;
  kernel.cpu_info = big_and_little;

  if (script.device == "mali") {
    FakeKbase gpu(kernel, script.id, script.major, script.minor);
    gpu.layout = script.major == 10 && script.minor < 4 ? 4 : 5;
    gpu.most_buffers = 2;
    count_with(kernel, script, [&] { gpu.run({{{gpu.fe, 6}, 1000}, {{gpu.core, 4}, 100}}); });
  } else if (script.device == "adreno") {
    FakeKgsl gpu(kernel, static_cast<std::uint32_t>(script.id));
    gpu.model = "Adreno650v2";
    count_with(kernel, script, [&] { gpu.run({{{0, 0}, 400}, {{0, 2}, 200}, {{13, 34}, 1}}); });
  } else {
    FakePerf perf(kernel);
    kernel.is_arm = script.device == "arm";
    perf.pmus = {{.type = kernel.is_arm ? 8U : 4U, .cpus = {0}, .free = 3}, {.type = 9, .cpus = {1}}};
    count_with(kernel, script, [&] { perf.run(0, 1000), perf.run(1, 500); });
  }
  kernel.expect_nothing_held();
  require(!testing::Test::HasFailure(), "the driver is used rightly, and all is given back");
}

const Registration drivers("drivers", {read_driver});

}  // namespace
}  // namespace zonetrace::fuzz
