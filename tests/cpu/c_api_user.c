#include <string.h>

#include "zonetrace/zonetrace.h"

#define CHECK(condition) \
  if (!(condition)) return __LINE__

static int use_saved_machine(void) {
  zt_error error;
  zt_cpu_info* info = zt_cpu_detect(ZONETRACE_SOURCE_DIR "/tests/cpu/data/phone-v1.tar", &error);
  CHECK(info != NULL);
  CHECK(zt_cpu_info_summary(info)->cpu_count == 3);
  CHECK(strcmp(zt_cpu_info_summary(info)->chip, "Example SoC 1") == 0);
  CHECK(zt_cpu_info_summary(info)->device == NULL);
  const zt_cpu* prime = zt_cpu_info_cpu(info, 2);
  CHECK(prime->core_class == ZT_CORE_PRIME && prime->max_khz == 2800000 && prime->base_khz == -1);
  CHECK(strcmp(prime->microarchitecture, "Cortex-X1") == 0 && prime->midr == 0x411fd440);
  CHECK(zt_cpu_info_cpu(info, 3) == NULL);
  const zt_cpu_list little = zt_cpu_info_cpus_of(info, ZT_CORE_EFFICIENCY);
  CHECK(little.count == 1 && little.cpus[0] == 0);
  CHECK(zt_cpu_info_cpus_of(info, ZT_CORE_NONE).count == 0);
  const zt_cpu_cache* cache = zt_cpu_info_cache(info, 0);
  CHECK(cache->type == ZT_CACHE_UNIFIED && cache->bytes == 4194304 && cache->cpus.count == 3);
  CHECK(strcmp(zt_cpu_info_feature(info, 0)->meaning, "scalar floating point") == 0);
  CHECK(zt_cpu_info_has_feature(info, "neon") && !zt_cpu_info_has_feature(info, "sve"));
  CHECK(strcmp(zt_cpu_info_gap(info, 0)->fact, "capacity") == 0);
  zt_cpu_info_free(info);

  CHECK(zt_cpu_detect("no/such/root", &error) == NULL && strstr(error.message, "no/such/root") != NULL);
  CHECK(zt_cpu_write_dump("no/such/folder/dump.tar", NULL) == -1);
  return 0;
}

static int use_scheduler(void) {
  int allowed[8192];
  const int count = zt_cpu_allowed(allowed, 8192, NULL);
  CHECK(count > 0 && zt_cpu_allowed(NULL, 0, NULL) == count);
  CHECK(zt_cpu_pin_thread_to(allowed, 1, NULL) == 0 && zt_cpu_current() == allowed[0]);
  CHECK(zt_cpu_pin_thread_to(allowed, (size_t)count, NULL) == 0);
  CHECK(zt_cpu_pin_thread(ZT_CORE_NONE, NULL) == -1);
  CHECK(zt_cpu_quota() == -1 || zt_cpu_quota() > 0);

  zt_usage_sampler* usage = zt_usage_open(NULL);
  CHECK(usage != NULL && zt_usage_total(usage)->busy == -1);
  while (zt_usage_total(usage)->busy == -1) CHECK(zt_usage_sample(usage, NULL) == 0);
  CHECK(zt_usage_total(usage)->busy <= 100 && zt_usage_cpu(usage, 0)->cpu >= 0);
  CHECK(zt_usage_system(usage)->runnable_threads > 0 || zt_usage_system(usage)->available_bytes > 0);
  zt_usage_free(usage);
  return 0;
}

static int use_samplers(void) {
  zt_sensor_sampler* sensors = zt_sensors_open();
  CHECK(zt_sensors_clock(sensors, 0) == NULL && zt_sensors_throttled(sensors) == -1);
  zt_sensors_sample(sensors);
  CHECK(zt_sensors_temperature(sensors, 0) != NULL || zt_sensors_gap(sensors, 0) != NULL);
  zt_sensors_free(sensors);

  zt_process_sampler* process = zt_process_open(0, NULL);
  CHECK(process != NULL);
  while (zt_process_total(process)->busy == -1) CHECK(zt_process_sample(process, NULL) == 0);
  CHECK(zt_process_total(process)->id > 0);
  CHECK(zt_process_thread(process, 0) != NULL || zt_process_gap(process, 0) != NULL);
  zt_process_free(process);
  return 0;
}

int use_cpu_api_from_c(int has_scheduler) {
  int line = use_saved_machine();
  if (line == 0) line = use_samplers();
  if (line == 0 && has_scheduler) line = use_scheduler();
  return line;
}
