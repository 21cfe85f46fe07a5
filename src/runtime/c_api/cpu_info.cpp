#include <algorithm>
#include <array>

#include "runtime/c_api/cpu_views.hpp"
#include "runtime/c_api/plain_values.hpp"

struct zt_cpu_info {
  zonetrace::cpu::Info info;
  zt_cpu_summary summary{};
  std::vector<zt_cpu> cpus;
  std::vector<zt_cpu_cache> caches;
  std::vector<zt_cpu_feature> features;
  std::vector<zt_cpu_gap> gaps;
  std::array<zonetrace::cpu::CpuList, 3> classes;
};

namespace zonetrace::c_api::cpu_views {
namespace {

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

}  // extern "C"

}  // namespace zonetrace::c_api::cpu_views
