#ifndef ZONETRACE_C_PROFILER_H
#define ZONETRACE_C_PROFILER_H

/* The profiler for C. Each function is the member of the same name in zonetrace/profiler.hpp or
 * zonetrace/profile.hpp. Text and file names are UTF-8, and times are nanoseconds. */

#include <stddef.h>
#include <stdint.h>

#include "zonetrace/c/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct zt_profiler zt_profiler;
typedef struct zt_profile zt_profile;
typedef struct zt_zone_stack zt_zone_stack;

typedef enum zt_zone_mode { ZT_MODE_TIMED, ZT_MODE_SAMPLED, ZT_MODE_OFF } zt_zone_mode;

typedef enum zt_weight {
  ZT_WEIGHT_AUTOMATIC,
  ZT_WEIGHT_SAMPLES,
  ZT_WEIGHT_MILLISECONDS,
  ZT_WEIGHT_MICROSECONDS,
  ZT_WEIGHT_NANOSECONDS,
  ZT_WEIGHT_CALLS
} zt_weight;

/* Zero means the default in every member. */
typedef struct zt_profiler_options {
  size_t max_paths;
  size_t max_depth;
  zt_zone_mode mode;
  int no_percentiles;
  /* For zt_profiler_enter_counters, such as "cpu.cycles,cpu.branch_misses". */
  const char* counters;
} zt_profiler_options;

/* In these three, -1 is unknown. */
typedef struct zt_causes {
  uint64_t calls;
  int64_t on_cpu_ns, off_cpu_ns, waiting_for_cpu_ns, asleep_ns;
  int64_t voluntary_switches, involuntary_switches, minor_faults, major_faults, migrations;
} zt_causes;

typedef struct zt_zone_count {
  const char* name;
  uint64_t calls;
  int64_t value;
  double share;
} zt_zone_count;

typedef struct zt_path {
  const char* path;
  const char* name;
  size_t depth;
  uint64_t calls, open_calls, samples;
  int64_t total_ns, self_ns;
  int estimated;
  int64_t min_ns, p50_ns, p90_ns, p99_ns, max_ns;
  /* NULL unless the zone opted in. */
  const zt_causes* causes;
  const zt_zone_count* counters;
  size_t counter_count;
  double ipc;
} zt_path;

/* `options` may be NULL. */
zt_profiler* zt_profiler_create(const zt_profiler_options* options);
/* The one that ZT_ZONE uses. */
zt_profiler* zt_profiler_default(void);
/* Leaves NULL and the default profiler alone. */
void zt_profiler_destroy(zt_profiler* profiler);

void zt_profiler_enter(zt_profiler* profiler, const char* name);
void zt_profiler_enter_why(zt_profiler* profiler, const char* name);
void zt_profiler_enter_counters(zt_profiler* profiler, const char* name);
void zt_profiler_leave(zt_profiler* profiler);
size_t zt_profiler_depth(const zt_profiler* profiler);

void zt_profiler_set_mode(zt_profiler* profiler, zt_zone_mode mode);
zt_zone_mode zt_profiler_mode(const zt_profiler* profiler);
/* With NULL, it keeps its options. */
void zt_profiler_reset(zt_profiler* profiler, const zt_profiler_options* options);

int zt_profiler_start_sampling(zt_profiler* profiler, int64_t interval_ns, zt_error* error);
void zt_profiler_stop_sampling(zt_profiler* profiler);
int zt_profiler_is_sampling(const zt_profiler* profiler);
uint64_t zt_profiler_ticks(const zt_profiler* profiler);

void zt_profiler_name_thread(zt_profiler* profiler, const char* name);
zt_zone_stack* zt_zone_stack_create(zt_profiler* profiler, const char* name);
void zt_zone_stack_destroy(zt_zone_stack* stack);
zt_zone_stack* zt_profiler_switch_stack(zt_profiler* profiler, zt_zone_stack* stack);

/* Now, on the clock that `start_ns` counts on. */
int64_t zt_now_ns(void);
void zt_profiler_add_span(zt_profiler* profiler, const char* track, const char* path, int64_t start_ns,
                          int64_t duration_ns);

int zt_profiler_start_timeline(zt_profiler* profiler, size_t zones_per_thread, zt_error* error);
void zt_profiler_stop_timeline(zt_profiler* profiler);
int zt_profiler_write_timeline(const zt_profiler* profiler, const char* file, zt_error* error);
int zt_profiler_set_budget(zt_profiler* profiler, const char* zone, int64_t budget_ns, const char* file,
                           size_t max_files, zt_error* error);

/* `file` may be NULL. */
int zt_profiler_start_markers(zt_profiler* profiler, const char* file, zt_error* error);
void zt_profiler_stop_markers(zt_profiler* profiler);

/* Reports come from a snapshot. It is for one thread at a time, and owns every pointer that it gives. */
zt_profile* zt_profiler_snapshot(const zt_profiler* profiler);
void zt_profile_destroy(zt_profile* profile);

uint64_t zt_profile_ticks(zt_profile* profile);
size_t zt_profile_path_count(zt_profile* profile);
/* These two give NULL past the last path. Hot spot 0 has the most self time. */
const zt_path* zt_profile_path(zt_profile* profile, size_t index);
const zt_path* zt_profile_hot_spot(zt_profile* profile, size_t rank);

/* The part of one thread, or NULL past the last. Do not destroy it. */
zt_profile* zt_profile_thread(zt_profile* profile, size_t index);
const char* zt_profile_thread_name(zt_profile* profile);
int64_t zt_profile_thread_id(zt_profile* profile);

const char* zt_profile_folded(zt_profile* profile, zt_weight weight);
const char* zt_profile_explain(zt_profile* profile);
const char* zt_profile_json(zt_profile* profile);
void zt_profile_show(zt_profile* profile);
int zt_profile_write_folded_to(zt_profile* profile, const char* file, zt_weight weight, zt_error* error);
int zt_profile_write_json(zt_profile* profile, const char* file, zt_error* error);

#ifdef __cplusplus
}
#endif

#endif
