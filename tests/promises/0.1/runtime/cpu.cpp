#include <algorithm>
#include <cmath>
#include <zonetrace/cpu.hpp>

#include "program.hpp"

namespace cpu = zonetrace::cpu;
using cpu::CoreClass;

static void use_saved_machines() {
  const cpu::Info phone = cpu::detect(STORED "/phone-v1.tar").value();
  CHECK(phone.architecture == "arm64" && phone.chip == "Example SoC 1" && phone.device.empty());
  CHECK(phone.cpus.size() == 3 && phone.find(3) == nullptr && !phone.class_evidence.empty());
  CHECK(phone.cpus_of(CoreClass::efficiency) == cpu::CpuList{0} &&
        phone.cpus[1].core_class == CoreClass::performance);

  const cpu::Cpu& prime = *phone.find(2);
  CHECK(prime.id == 2 && prime.online && prime.core == 2 && prime.package == 0 && prime.cluster == 2);
  CHECK(to_string(prime.core_class.value()) == "prime" && !prime.class_reason.empty());
  CHECK(prime.vendor == "Arm" && prime.microarchitecture == "Cortex-X1" && prime.alias.empty() &&
        prime.midr == 0x411fd440U);
  CHECK(prime.min_khz == 300000 && prime.max_khz == 2800000 && !prime.base_khz && !prime.capacity);
  CHECK(prime.bogomips > 38 && prime.bogomips < 39);

  const cpu::Cache& cache = phone.caches.at(0);
  CHECK(cache.level == 3 && cache.type == cpu::CacheType::unified && cache.bytes == 4 << 20);
  CHECK(cache.line_bytes == 64 && cache.ways == 16 && cache.cpus == cpu::CpuList{0, 1, 2});
  const cpu::Feature& feature = phone.features.at(0);
  CHECK(feature.name == "fp" && !feature.meaning.empty() && phone.has_feature("DotProd") &&
        !phone.has_feature("sve"));
  const cpu::Gap& gap = phone.gaps.at(0);
  CHECK(!gap.fact.empty() && !gap.reason.empty());

  const cpu::Info pc = cpu::detect(STORED "/wine-v1.tar").value();
  CHECK(pc.caches.at(0).type == cpu::CacheType::data &&
        to_string(cpu::CacheType::instruction) == "instruction");
}

static void use_this_machine() {
  CHECK(!cpu::info().cpus.empty() && cpu::detect().cpus.size() == cpu::info().cpus.size());
  CHECK(cpu::write_dump("dump.tar") && cpu::detect("dump.tar")->chip == cpu::info().chip);
  CHECK(cpu::cpus_of(CoreClass::prime) == cpu::info().cpus_of(CoreClass::prime));
  const cpu::Limits limits = cpu::limits();
  CHECK((limits.allowed || !limits.gaps.empty() || !HAS_SCHEDULER) && limits.quota.value_or(1) > 0);

  const auto allowed = cpu::allowed_cpus();
  CHECK(allowed.ok() == HAS_SCHEDULER);
  if (!allowed) return;
  const int first = allowed->front();
  CHECK(cpu::pin_thread({first}).value() == cpu::CpuList{first} && cpu::current_cpu() == first);
  CHECK(cpu::current_class() == cpu::info().find(first)->core_class);
  CHECK(cpu::pin_thread(cpu::current_class().value_or(CoreClass::prime)));
  CHECK(cpu::pin_thread(*allowed).value() == *allowed);
}

static void use_usage() {
  auto opened = cpu::UsageSampler::open();
  CHECK(opened.ok() == HAS_SCHEDULER);
  if (!opened) return;
  cpu::UsageSampler sampler = std::move(*opened);
  sampler = cpu::UsageSampler::open().value();
  while (!sampler.latest().total) CHECK(sampler.sample());

  const cpu::UsageSample& sample = sampler.latest();
  const cpu::Usage& all = *sample.total;
  CHECK(std::abs(all.user + all.kernel + all.steal.value_or(0) - all.busy) < 0.1 && all.irq <= all.kernel);
  CHECK(std::abs(all.busy + all.idle + all.iowait.value_or(0) - 100) < 0.1);
  CHECK(std::any_of(sample.cpus.begin(), sample.cpus.end(), [](const cpu::CpuUsage& one) {
    return cpu::info().find(one.cpu) != nullptr && one.online && (!one.usage || one.usage->busy < 100.1);
  }));
  const cpu::SystemCounters& system = sample.system;
  for (const auto rate : {system.context_switches, system.interrupts, system.system_calls, system.page_faults,
                          system.read_bytes, system.written_bytes})
    CHECK(rate.value_or(0) >= 0);
  CHECK(system.runnable_threads > 0 || system.available_bytes > 0 || system.committed_bytes > 0);
}

static void use_sensors() {
  cpu::SensorSampler first;
  cpu::SensorSampler sampler = std::move(first);
  sampler = cpu::SensorSampler();
  const cpu::SensorSample sample = sampler.sample();
  CHECK((sample.throttled && !sample.temperatures.empty()) || !sample.gaps.empty());
  for (const cpu::CpuClock& clock : sample.clocks)
    CHECK(clock.cpu >= 0 && clock.khz.value_or(0) >= 0 && clock.capped_khz.value_or(0) >= 0);
  for (const cpu::Temperature& heat : sample.temperatures) CHECK(!heat.sensor.empty() && heat.celsius > -273);
}

static void use_process() {
  auto opened = cpu::ProcessSampler::open();
  cpu::ProcessSampler sampler = std::move(opened.value());
  sampler = cpu::ProcessSampler::open(sampler.sample()->pid).value();
  cpu::ProcessSample sample;
  while (!sample.usage) sample = sampler.sample().value();
  const cpu::TaskUsage usage = *sample.usage;
  CHECK(sample.pid > 0 && sample.name.size() < 4096 &&
        std::abs(usage.user + usage.kernel - usage.busy) < 0.1);
  CHECK(!sample.threads.empty() || !sample.gaps.empty());
  for (const cpu::ThreadUsage& thread : sample.threads)
    CHECK(thread.tid > 0 && thread.name.size() < 4096 && thread.usage.busy >= 0 &&
          thread.cpu.value_or(0) >= 0);
}

void use_cpu() {
  use_saved_machines();
  use_this_machine();
  use_usage();
  use_sensors();
  use_process();
}
