#ifndef ZONETRACE_C_COUNTERS_H
#define ZONETRACE_C_COUNTERS_H

/* CPU and GPU counters for C; zonetrace/counters.hpp describes each part. A handle owns every pointer
 * that it gives, and text that does not apply is NULL. */

#include <stddef.h>
#include <stdint.h>

#include "zonetrace/c/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct zt_counter_catalog zt_counter_catalog;
typedef struct zt_counter_set zt_counter_set;

typedef struct zt_counter {
  const char* name;
  /* "count", "cycles", "ns", "bytes", "Hz", "%" or "ratio". */
  const char* unit;
  const char* meaning;
  int portable;
  const char* provider;
  const char* formula;
  /* NULL if it is available. */
  const char* reason;
  const char* remedy;
} zt_counter;

typedef struct zt_counter_provider {
  const char* name;
  const char* device;
  const char* reason;
  const char* remedy;
} zt_counter_provider;

zt_counter_catalog* zt_counters_list(void);
void zt_counter_catalog_free(zt_counter_catalog* catalog);
/* These two give NULL past the last. */
const zt_counter* zt_counter_catalog_counter(const zt_counter_catalog* catalog, size_t index);
const zt_counter_provider* zt_counter_catalog_provider(const zt_counter_catalog* catalog, size_t index);

typedef enum zt_counter_scope { ZT_SCOPE_THREAD, ZT_SCOPE_PROCESS, ZT_SCOPE_COMMAND } zt_counter_scope;

/* Zero means the default in every member. */
typedef struct zt_counter_options {
  zt_counter_scope scope;
  int64_t pid;
  int user_only;
} zt_counter_options;

typedef struct zt_counter_reading {
  const char* name;
  const char* unit;
  /* NaN where `reason` is not NULL. */
  double value;
  double share;
  const char* reason;
  const char* remedy;
} zt_counter_reading;

/* NULL on failure. `options` may be NULL. */
zt_counter_set* zt_counters_open(const char* const* names, size_t count, const zt_counter_options* options,
                                 zt_error* error);
void zt_counters_free(zt_counter_set* set);

/* None of these allocates. */
void zt_counters_sample(zt_counter_set* set);
void zt_counters_collect(zt_counter_set* set);
int zt_counters_is_open(const zt_counter_set* set, size_t index);
/* Of the last sample, and of all samples. These three give NULL past the last. */
const zt_counter_reading* zt_counters_reading(const zt_counter_set* set, size_t index);
const zt_counter_reading* zt_counters_total(zt_counter_set* set, size_t index);
const char* zt_counters_note(const zt_counter_set* set, size_t index);

#ifdef __cplusplus
}
#endif

#endif
