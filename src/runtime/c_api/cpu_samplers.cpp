#include "runtime/c_api/cpu_views.hpp"
#include "runtime/c_api/plain_values.hpp"

struct zt_usage_sampler {
  zonetrace::cpu::UsageSampler sampler;
  zt_cpu_usage total{};
  std::vector<zt_cpu_usage> cpus;
  zt_system_counters system{};
};

struct zt_sensor_sampler {
  zonetrace::cpu::SensorSampler sampler;
  zonetrace::cpu::SensorSample sample;
  std::vector<zt_cpu_clock> clocks;
  std::vector<zt_temperature> temperatures;
  std::vector<zt_cpu_gap> gaps;
};

struct zt_process_sampler {
  zonetrace::cpu::ProcessSampler sampler;
  zonetrace::cpu::ProcessSample sample;
  zt_task_usage total{-1, nullptr, -1, -1, -1, -1};
  std::vector<zt_task_usage> threads;
  std::vector<zt_cpu_gap> gaps;
};

namespace zonetrace::c_api::cpu_views {
namespace {

zt_cpu_usage usage_view(int id, bool online, const std::optional<cpu::Usage>& reading) {
  const cpu::Usage u = reading.value_or(cpu::Usage{-1, -1, -1, -1});
  return {id,
          online,
          u.busy,
          u.user,
          u.kernel,
          u.idle,
          u.iowait.value_or(-1),
          u.irq.value_or(-1),
          u.steal.value_or(-1)};
}

void make_usage_views(zt_usage_sampler& handle) {
  const cpu::UsageSample& sample = handle.sampler.latest();
  handle.total = usage_view(-1, true, sample.total);
  handle.cpus.clear();
  for (const cpu::CpuUsage& one : sample.cpus)
    handle.cpus.push_back(usage_view(one.cpu, one.online, one.usage));
  const cpu::SystemCounters& s = sample.system;
  handle.system = {
      s.context_switches.value_or(-1), s.interrupts.value_or(-1),      s.system_calls.value_or(-1),
      s.page_faults.value_or(-1),      s.read_bytes.value_or(-1),      s.written_bytes.value_or(-1),
      s.runnable_threads.value_or(-1), s.available_bytes.value_or(-1), s.committed_bytes.value_or(-1)};
}

zt_task_usage task_view(std::int64_t id, const std::string& name, cpu::TaskUsage usage, int last_cpu) {
  return {id, text_or_null(name), usage.busy, usage.user, usage.kernel, last_cpu};
}

}  // namespace

extern "C" {

zt_usage_sampler* zt_usage_open(zt_error* error) {
  auto sampler = cpu::UsageSampler::open();
  if (status_of(sampler, error) != 0) return nullptr;
  auto* handle = new zt_usage_sampler{*std::move(sampler)};
  make_usage_views(*handle);
  return handle;
}

void zt_usage_free(zt_usage_sampler* sampler) { delete sampler; }

int zt_usage_sample(zt_usage_sampler* sampler, zt_error* error) {
  if (status_of(sampler->sampler.sample(), error) != 0) return -1;
  make_usage_views(*sampler);
  return 0;
}

const zt_cpu_usage* zt_usage_total(const zt_usage_sampler* sampler) { return &sampler->total; }

const zt_cpu_usage* zt_usage_cpu(const zt_usage_sampler* sampler, size_t index) {
  return at_or_null(sampler->cpus, index);
}

const zt_system_counters* zt_usage_system(const zt_usage_sampler* sampler) { return &sampler->system; }

zt_sensor_sampler* zt_sensors_open(void) { return new zt_sensor_sampler; }

void zt_sensors_free(zt_sensor_sampler* sampler) { delete sampler; }

void zt_sensors_sample(zt_sensor_sampler* sampler) {
  sampler->sample = sampler->sampler.sample();
  sampler->clocks.clear();
  for (const cpu::CpuClock& clock : sampler->sample.clocks) {
    sampler->clocks.push_back({clock.cpu, clock.khz.value_or(-1), clock.capped_khz.value_or(-1)});
  }
  sampler->temperatures.clear();
  for (const cpu::Temperature& reading : sampler->sample.temperatures) {
    sampler->temperatures.push_back({reading.sensor.c_str(), reading.celsius});
  }
  sampler->gaps = gap_views(sampler->sample.gaps);
}

const zt_cpu_clock* zt_sensors_clock(const zt_sensor_sampler* sampler, size_t index) {
  return at_or_null(sampler->clocks, index);
}

const zt_temperature* zt_sensors_temperature(const zt_sensor_sampler* sampler, size_t index) {
  return at_or_null(sampler->temperatures, index);
}

const zt_cpu_gap* zt_sensors_gap(const zt_sensor_sampler* sampler, size_t index) {
  return at_or_null(sampler->gaps, index);
}

int zt_sensors_throttled(const zt_sensor_sampler* sampler) {
  return sampler->sample.throttled ? static_cast<int>(*sampler->sample.throttled) : -1;
}

zt_process_sampler* zt_process_open(int64_t pid, zt_error* error) {
  auto sampler = cpu::ProcessSampler::open(pid != 0 ? std::optional(pid) : std::nullopt);
  if (status_of(sampler, error) != 0) return nullptr;
  return new zt_process_sampler{*std::move(sampler)};
}

void zt_process_free(zt_process_sampler* sampler) { delete sampler; }

int zt_process_sample(zt_process_sampler* sampler, zt_error* error) {
  auto taken = sampler->sampler.sample();
  if (status_of(taken, error) != 0) return -1;
  const cpu::ProcessSample& sample = sampler->sample = *std::move(taken);
  sampler->total = task_view(sample.pid, sample.name, sample.usage.value_or(cpu::TaskUsage{-1, -1, -1}), -1);
  sampler->threads.clear();
  for (const cpu::ThreadUsage& thread : sample.threads) {
    sampler->threads.push_back(task_view(thread.tid, thread.name, thread.usage, thread.cpu.value_or(-1)));
  }
  sampler->gaps = gap_views(sample.gaps);
  return 0;
}

const zt_task_usage* zt_process_total(const zt_process_sampler* sampler) { return &sampler->total; }

const zt_task_usage* zt_process_thread(const zt_process_sampler* sampler, size_t index) {
  return at_or_null(sampler->threads, index);
}

const zt_cpu_gap* zt_process_gap(const zt_process_sampler* sampler, size_t index) {
  return at_or_null(sampler->gaps, index);
}

}  // extern "C"

}  // namespace zonetrace::c_api::cpu_views
