#include "zonetrace/c/cpu.h"

#include <algorithm>
#include <array>

#include "runtime/c_api/plain_values.hpp"
#include "zonetrace/cpu.hpp"

struct zt_cpu_info {
  zonetrace::cpu::Info info;
  zt_cpu_summary summary{};
  std::vector<zt_cpu> cpus;
  std::vector<zt_cpu_cache> caches;
  std::vector<zt_cpu_feature> features;
  std::vector<zt_cpu_gap> gaps;
  std::array<zonetrace::cpu::CpuList, 3> classes;
};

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

std::vector<zt_cpu_gap> gap_views(const std::vector<cpu::Gap>& gaps) {
  std::vector<zt_cpu_gap> views;
  views.reserve(gaps.size());
  for (const cpu::Gap& gap : gaps) views.push_back({gap.fact.c_str(), gap.reason.c_str()});
  return views;
}

bool is_class(zt_core_class value) { return value >= ZT_CORE_EFFICIENCY && value <= ZT_CORE_PRIME; }

zt_core_class class_view(std::optional<cpu::CoreClass> value) {
  return value ? static_cast<zt_core_class>(*value) : ZT_CORE_NONE;
}

zt_cpu_list list_view(const cpu::CpuList& cpus) { return {cpus.data(), cpus.size()}; }

zt_cpu cpu_view(const cpu::Cpu& c) {
  return {.id = c.id,
          .online = c.online,
          .core = c.core.value_or(-1),
          .package = c.package.value_or(-1),
          .cluster = c.cluster.value_or(-1),
          .core_class = class_view(c.core_class),
          .class_reason = text_or_null(c.class_reason),
          .vendor = text_or_null(c.vendor),
          .microarchitecture = text_or_null(c.microarchitecture),
          .alias = text_or_null(c.alias),
          .midr = c.midr ? std::int64_t{*c.midr} : -1,
          .min_khz = c.min_khz.value_or(-1),
          .base_khz = c.base_khz.value_or(-1),
          .max_khz = c.max_khz.value_or(-1),
          .capacity = c.capacity.value_or(-1),
          .bogomips = c.bogomips.value_or(-1)};
}

void make_info_views(zt_cpu_info& handle) {
  const cpu::Info& info = handle.info;
  handle.summary = {.architecture = text_or_null(info.architecture),
                    .chip = text_or_null(info.chip),
                    .device = text_or_null(info.device),
                    .class_evidence = text_or_null(info.class_evidence),
                    .cpu_count = info.cpus.size()};
  for (const cpu::Cpu& one : info.cpus) handle.cpus.push_back(cpu_view(one));
  for (const cpu::Cache& cache : info.caches) {
    handle.caches.push_back({cache.level, static_cast<zt_cache_type>(cache.type), cache.bytes.value_or(-1),
                             cache.line_bytes.value_or(-1), cache.ways.value_or(-1), list_view(cache.cpus)});
  }
  // A meaning is a whole string literal, and so ends in a zero.
  for (const cpu::Feature& feature : info.features) {
    handle.features.push_back(
        {feature.name.c_str(), feature.meaning.empty() ? nullptr : feature.meaning.data()});
  }
  handle.gaps = gap_views(info.gaps);
  for (std::size_t i = 0; i < handle.classes.size(); ++i)
    handle.classes[i] = info.cpus_of(static_cast<cpu::CoreClass>(i));
}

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

zt_cpu_info* zt_cpu_detect(const char* root, zt_error* error) {
  Result<cpu::Info> info = root != nullptr ? cpu::detect(path_of(root)) : cpu::detect();
  if (status_of(info, error) != 0) return nullptr;
  auto* handle = new zt_cpu_info{*std::move(info)};
  make_info_views(*handle);
  return handle;
}

void zt_cpu_info_free(zt_cpu_info* info) { delete info; }

const zt_cpu_summary* zt_cpu_info_summary(const zt_cpu_info* info) { return &info->summary; }

const zt_cpu* zt_cpu_info_cpu(const zt_cpu_info* info, size_t index) { return at_or_null(info->cpus, index); }

const zt_cpu_cache* zt_cpu_info_cache(const zt_cpu_info* info, size_t index) {
  return at_or_null(info->caches, index);
}

const zt_cpu_feature* zt_cpu_info_feature(const zt_cpu_info* info, size_t index) {
  return at_or_null(info->features, index);
}

const zt_cpu_gap* zt_cpu_info_gap(const zt_cpu_info* info, size_t index) {
  return at_or_null(info->gaps, index);
}

zt_cpu_list zt_cpu_info_cpus_of(const zt_cpu_info* info, zt_core_class core_class) {
  return is_class(core_class) ? list_view(info->classes[core_class]) : zt_cpu_list{};
}

int zt_cpu_info_has_feature(const zt_cpu_info* info, const char* name) {
  return name != nullptr && info->info.has_feature(name);
}

int zt_cpu_write_dump(const char* file, zt_error* error) {
  return status_of(file != nullptr ? cpu::write_dump(path_of(file)) : Error{"a dump needs a file name"},
                   error);
}

int zt_cpu_pin_thread(zt_core_class core_class, zt_error* error) {
  if (!is_class(core_class)) return status_of(Result<void>(Error{"that is not a class of core"}), error);
  return status_of(cpu::pin_thread(static_cast<cpu::CoreClass>(core_class)), error);
}

int zt_cpu_pin_thread_to(const int* cpus, size_t count, zt_error* error) {
  return status_of(cpu::pin_thread(std::span(cpus, count)), error);
}

int zt_cpu_allowed(int* cpus, size_t room, zt_error* error) {
  const auto allowed = cpu::allowed_cpus();
  if (status_of(allowed, error) != 0) return -1;
  std::copy_n(allowed->begin(), std::min(room, allowed->size()), cpus);
  return static_cast<int>(allowed->size());
}

double zt_cpu_quota(void) { return cpu::limits().quota.value_or(-1); }

int zt_cpu_current(void) { return cpu::current_cpu().value_or(-1); }

zt_core_class zt_cpu_current_class(void) { return class_view(cpu::current_class()); }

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
