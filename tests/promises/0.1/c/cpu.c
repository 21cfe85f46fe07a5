#include "program.h"

static void use_saved_machine(void) {
  zt_error error;
  zt_cpu_info* info = zt_cpu_detect(STORED "/phone-v1.tar", &error);
  CHECK(info != NULL);
  const zt_cpu_summary* summary = zt_cpu_info_summary(info);
  CHECK(summary->cpu_count == 3 && SAME(summary->chip, "Example SoC 1") && summary->device == NULL);
  CHECK(SAME(summary->architecture, "arm64") && summary->class_evidence != NULL);

  const zt_cpu* prime = zt_cpu_info_cpu(info, 2);
  CHECK(prime->id == 2 && prime->online && prime->core == 2 && prime->package == 0 && prime->cluster == 2);
  CHECK(prime->core_class == ZT_CORE_PRIME && prime->class_reason != NULL && prime->alias == NULL);
  CHECK(SAME(prime->vendor, "Arm") && SAME(prime->microarchitecture, "Cortex-X1") &&
        prime->midr == 0x411fd440);
  CHECK(prime->min_khz == 300000 && prime->max_khz == 2800000 && prime->base_khz == -1);
  CHECK(prime->capacity == -1 && prime->bogomips > 38 && prime->bogomips < 39);
  CHECK(zt_cpu_info_cpu(info, 1)->core_class == ZT_CORE_PERFORMANCE && zt_cpu_info_cpu(info, 3) == NULL);
  const zt_cpu_list little = zt_cpu_info_cpus_of(info, ZT_CORE_EFFICIENCY);
  CHECK(little.count == 1 && little.cpus[0] == 0 && zt_cpu_info_cpus_of(info, ZT_CORE_NONE).count == 0);

  const zt_cpu_cache* cache = zt_cpu_info_cache(info, 0);
  CHECK(cache->level == 3 && cache->type == ZT_CACHE_UNIFIED && cache->bytes == 4194304);
  CHECK(cache->line_bytes == 64 && cache->ways == 16 && cache->cpus.count == 3);
  const zt_cpu_feature* feature = zt_cpu_info_feature(info, 0);
  CHECK(SAME(feature->name, "fp") && feature->meaning != NULL);
  CHECK(zt_cpu_info_has_feature(info, "neon") && !zt_cpu_info_has_feature(info, "sve"));
  const zt_cpu_gap* gap = zt_cpu_info_gap(info, 0);
  CHECK(gap->fact != NULL && gap->reason != NULL);
  zt_cpu_info_free(info);

  info = zt_cpu_detect(STORED "/wine-v1.tar", NULL);
  const zt_cache_type first = zt_cpu_info_cache(info, 0)->type;
  CHECK(first == ZT_CACHE_DATA && zt_cpu_info_cache(info, 2)->type == ZT_CACHE_INSTRUCTION);
  zt_cpu_info_free(info);
  CHECK(zt_cpu_detect("no/such/root", &error) == NULL && strstr(error.message, "no/such/root"));
}

static void use_dump(void) {
  CHECK(zt_cpu_write_dump("no/such/folder/dump.tar", NULL) == -1 && zt_cpu_write_dump("c.tar", NULL) == 0);
  zt_cpu_info* here = zt_cpu_detect(NULL, NULL);
  zt_cpu_info* saved = zt_cpu_detect("c.tar", NULL);
  CHECK(zt_cpu_info_summary(saved)->cpu_count == zt_cpu_info_summary(here)->cpu_count);
  zt_cpu_info_free(here);
  zt_cpu_info_free(saved);
}

static void use_placement(void) {
  static int allowed[8192];
  CHECK(zt_cpu_quota() == -1 || zt_cpu_quota() > 0);
  CHECK(zt_cpu_pin_thread(ZT_CORE_NONE, NULL) == -1);
  const int count = zt_cpu_allowed(allowed, 8192, NULL);
  CHECK((count > 0) == HAS_SCHEDULER && zt_cpu_allowed(NULL, 0, NULL) == count);
  if (!HAS_SCHEDULER) return;

  CHECK(zt_cpu_pin_thread_to(allowed, 1, NULL) == 0 && zt_cpu_current() == allowed[0]);
  zt_cpu_info* info = zt_cpu_detect(NULL, NULL);
  size_t place = 0;
  while (zt_cpu_info_cpu(info, place)->id != allowed[0]) ++place;
  const zt_core_class mine = zt_cpu_current_class();
  CHECK(mine == zt_cpu_info_cpu(info, place)->core_class);
  zt_cpu_info_free(info);
  CHECK(zt_cpu_pin_thread(mine == ZT_CORE_NONE ? ZT_CORE_PRIME : mine, NULL) == 0);
  CHECK(zt_cpu_pin_thread_to(allowed, (size_t)count, NULL) == 0);
}

static void use_usage(void) {
  zt_usage_sampler* sampler = zt_usage_open(NULL);
  CHECK((sampler != NULL) == HAS_SCHEDULER);
  if (!HAS_SCHEDULER) return;
  CHECK(zt_usage_total(sampler)->busy == -1);
  while (zt_usage_total(sampler)->busy == -1) CHECK(zt_usage_sample(sampler, NULL) == 0);
  const zt_cpu_usage* total = zt_usage_total(sampler);
  const double rest = (total->iowait > 0 ? total->iowait : 0) + (total->steal > 0 ? total->steal : 0);
  const double all = total->user + total->kernel + total->idle + rest;
  CHECK(all > 99.9 && all < 100.1 && total->irq <= total->kernel && total->cpu == -1);
  CHECK(zt_usage_cpu(sampler, 0)->cpu >= 0 && zt_usage_cpu(sampler, 0)->online);

  const zt_system_counters* system = zt_usage_system(sampler);
  CHECK(system->runnable_threads > 0 || (system->available_bytes > 0 && system->committed_bytes >= -1));
  CHECK(system->context_switches >= -1 && system->interrupts >= -1 && system->system_calls >= -1);
  CHECK(system->page_faults >= -1 && system->read_bytes >= -1 && system->written_bytes >= -1);
  zt_usage_free(sampler);
}

static void use_sensors(void) {
  zt_sensor_sampler* sampler = zt_sensors_open();
  CHECK(zt_sensors_clock(sampler, 0) == NULL && zt_sensors_throttled(sampler) == -1);
  zt_sensors_sample(sampler);
  const zt_cpu_clock* clock = zt_sensors_clock(sampler, 0);
  CHECK(clock == NULL || (clock->cpu >= 0 && clock->khz >= -1 && clock->capped_khz >= -1));
  const zt_temperature* hottest = zt_sensors_temperature(sampler, 0);
  CHECK(hottest != NULL ? hottest->sensor != NULL && hottest->celsius > -273
                        : zt_sensors_gap(sampler, 0) != NULL);
  zt_sensors_free(sampler);
}

static void use_process(void) {
  zt_process_sampler* sampler = zt_process_open(0, NULL);
  CHECK(sampler != NULL);
  while (zt_process_total(sampler)->busy == -1) CHECK(zt_process_sample(sampler, NULL) == 0);
  const zt_task_usage* total = zt_process_total(sampler);
  CHECK(total->id > 0 && total->user >= 0 && total->kernel >= 0 && total->cpu == -1);
  CHECK(total->name == NULL || total->name[0] != '\0');
  CHECK(zt_process_thread(sampler, 0) != NULL || zt_process_gap(sampler, 0) != NULL);
  zt_process_free(sampler);
}

void use_cpu(void) {
  use_saved_machine();
  use_dump();
  use_placement();
  use_usage();
  use_sensors();
  use_process();
}
