// Keeps one CPU busy for half of the time, and prints what the samplers make of that.
// It needs an otherwise idle machine. Exits with 1 if the CPU does not read 45 to 55%.

#include <array>
#include <chrono>
#include <cstdio>
#include <thread>

#include "zonetrace/cpu.hpp"

namespace {

using namespace std::chrono_literals;
namespace cpu = zonetrace::cpu;

/// The period shares no beat with the kernel's tick, which would see only one half of it.
void work_half_of(std::chrono::seconds length) {
  constexpr auto period = 47'300us;
  const auto start = std::chrono::steady_clock::now();
  for (auto beat = start; beat < start + length; beat += period) {
    const auto rest = std::chrono::steady_clock::now() + period / 2;
    while (std::chrono::steady_clock::now() < rest) {
    }
    std::this_thread::sleep_for(beat + period - std::chrono::steady_clock::now());
  }
}

int fail(const zonetrace::Error& error) {
  std::fprintf(stderr, "cpu_half_busy: %s\n", error.message.c_str());
  return 1;
}

}  // namespace

int main() {
  const auto allowed = cpu::allowed_cpus();
  if (!allowed) return fail(allowed.error());
  const int chosen = allowed->back();
  if (const auto pinned = cpu::pin_thread(std::array{chosen}); !pinned) return fail(pinned.error());
  auto usage = cpu::UsageSampler::open();
  if (!usage) return fail(usage.error());
  auto process = cpu::ProcessSampler::open();
  if (!process) return fail(process.error());

  work_half_of(4s);

  if (const auto sampled = usage->sample(); !sampled) return fail(sampled.error());
  const auto own = process->sample();
  if (!own) return fail(own.error());
  for (const cpu::CpuUsage& one : usage->latest().cpus) {
    if (one.cpu != chosen || !one.usage || !own->usage) continue;
    std::printf("CPU %d: %.1f%% busy; this process: %.1f%%\n", chosen, one.usage->busy, own->usage->busy);
    return one.usage->busy >= 45 && one.usage->busy <= 55 ? 0 : 1;
  }
  return fail({"no reading"});
}
