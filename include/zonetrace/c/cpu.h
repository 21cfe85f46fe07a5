#ifndef ZONETRACE_C_CPU_H
#define ZONETRACE_C_CPU_H

/* zonetrace/cpu.hpp for C, where the members are described.
 *
 * An unknown number is -1, and an unknown string NULL. The library owns every struct, and may add
 * members at its end: take them through the functions, and never step from one to the next.
 * A function that takes an index gives NULL past the last. A pointer lasts until its handle is
 * sampled again or freed. */

#include <stddef.h>
#include <stdint.h>

#include "zonetrace/c/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum zt_core_class {
  ZT_CORE_NONE = -1,
  ZT_CORE_EFFICIENCY = 0,
  ZT_CORE_PERFORMANCE = 1,
  ZT_CORE_PRIME = 2
} zt_core_class;

typedef enum zt_cache_type {
  ZT_CACHE_DATA = 0,
  ZT_CACHE_INSTRUCTION = 1,
  ZT_CACHE_UNIFIED = 2
} zt_cache_type;

typedef struct zt_cpu_list {
  const int* cpus;
  size_t count;
} zt_cpu_list;

typedef struct zt_cpu_summary {
  const char* architecture;
  const char* chip;
  const char* device;
  const char* class_evidence;
  size_t cpu_count;
} zt_cpu_summary;

typedef struct zt_cpu {
  int id;
  int online;
  int core;
  int package;
  int cluster;
  zt_core_class core_class;
  const char* class_reason;
  const char* vendor;
  const char* microarchitecture;
  const char* alias;
  int64_t midr;
  int64_t min_khz;
  int64_t base_khz;
  int64_t max_khz;
  int capacity;
  double bogomips;
} zt_cpu;

typedef struct zt_cpu_cache {
  int level;
  zt_cache_type type;
  int64_t bytes;
  int line_bytes;
  int ways;
  zt_cpu_list cpus;
} zt_cpu_cache;

typedef struct zt_cpu_feature {
  const char* name;
  const char* meaning;
} zt_cpu_feature;

typedef struct zt_cpu_gap {
  const char* fact;
  const char* reason;
} zt_cpu_gap;

typedef struct zt_cpu_info zt_cpu_info;

/* Reads this machine if `root` is NULL. Paths are UTF-8. Gives NULL on failure. */
zt_cpu_info* zt_cpu_detect(const char* root, zt_error* error);
void zt_cpu_info_free(zt_cpu_info* info);
const zt_cpu_summary* zt_cpu_info_summary(const zt_cpu_info* info);
const zt_cpu* zt_cpu_info_cpu(const zt_cpu_info* info, size_t index);
const zt_cpu_cache* zt_cpu_info_cache(const zt_cpu_info* info, size_t index);
const zt_cpu_feature* zt_cpu_info_feature(const zt_cpu_info* info, size_t index);
const zt_cpu_gap* zt_cpu_info_gap(const zt_cpu_info* info, size_t index);
zt_cpu_list zt_cpu_info_cpus_of(const zt_cpu_info* info, zt_core_class core_class);
int zt_cpu_info_has_feature(const zt_cpu_info* info, const char* name);

int zt_cpu_write_dump(const char* file, zt_error* error);

int zt_cpu_pin_thread(zt_core_class core_class, zt_error* error);
int zt_cpu_pin_thread_to(const int* cpus, size_t count, zt_error* error);
/* Stores at most `room` CPUs, and gives how many there are, or -1. */
int zt_cpu_allowed(int* cpus, size_t room, zt_error* error);
/* The cgroup's limit in CPUs, or -1 if none is known. */
double zt_cpu_quota(void);
int zt_cpu_current(void);
zt_core_class zt_cpu_current_class(void);

/* Every percentage is -1 while there is no reading yet. */
typedef struct zt_cpu_usage {
  /* -1 for the total. */
  int cpu;
  int online;
  double busy;
  double user;
  double kernel;
  double idle;
  double iowait;
  double irq;
  double steal;
} zt_cpu_usage;

typedef struct zt_system_counters {
  double context_switches;
  double interrupts;
  double system_calls;
  double page_faults;
  double read_bytes;
  double written_bytes;
  int64_t runnable_threads;
  int64_t available_bytes;
  int64_t committed_bytes;
} zt_system_counters;

typedef struct zt_usage_sampler zt_usage_sampler;

zt_usage_sampler* zt_usage_open(zt_error* error);
void zt_usage_free(zt_usage_sampler* sampler);
int zt_usage_sample(zt_usage_sampler* sampler, zt_error* error);
const zt_cpu_usage* zt_usage_total(const zt_usage_sampler* sampler);
const zt_cpu_usage* zt_usage_cpu(const zt_usage_sampler* sampler, size_t index);
const zt_system_counters* zt_usage_system(const zt_usage_sampler* sampler);

typedef struct zt_cpu_clock {
  int cpu;
  int64_t khz;
  int64_t capped_khz;
} zt_cpu_clock;

typedef struct zt_temperature {
  const char* sensor;
  double celsius;
} zt_temperature;

typedef struct zt_sensor_sampler zt_sensor_sampler;

zt_sensor_sampler* zt_sensors_open(void);
void zt_sensors_free(zt_sensor_sampler* sampler);
void zt_sensors_sample(zt_sensor_sampler* sampler);
const zt_cpu_clock* zt_sensors_clock(const zt_sensor_sampler* sampler, size_t index);
const zt_temperature* zt_sensors_temperature(const zt_sensor_sampler* sampler, size_t index);
const zt_cpu_gap* zt_sensors_gap(const zt_sensor_sampler* sampler, size_t index);
/* 1, 0 or -1. */
int zt_sensors_throttled(const zt_sensor_sampler* sampler);

/* A process or a thread. */
typedef struct zt_task_usage {
  int64_t id;
  const char* name;
  double busy;
  double user;
  double kernel;
  int cpu;
} zt_task_usage;

typedef struct zt_process_sampler zt_process_sampler;

/* A pid of 0 is this process. */
zt_process_sampler* zt_process_open(int64_t pid, zt_error* error);
void zt_process_free(zt_process_sampler* sampler);
int zt_process_sample(zt_process_sampler* sampler, zt_error* error);
const zt_task_usage* zt_process_total(const zt_process_sampler* sampler);
const zt_task_usage* zt_process_thread(const zt_process_sampler* sampler, size_t index);
const zt_cpu_gap* zt_process_gap(const zt_process_sampler* sampler, size_t index);

#ifdef __cplusplus
}
#endif

#endif
