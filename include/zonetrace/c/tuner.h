#ifndef ZONETRACE_C_TUNER_H
#define ZONETRACE_C_TUNER_H

/* The tuner for C. Each function is the member of the same name in zonetrace/tuner.hpp, and may be called
 * from any thread. Text and file names are UTF-8, and times are nanoseconds. */

#include <stddef.h>
#include <stdint.h>

#include "zonetrace/c/error.h"

/* On arm64, Linux's <signal.h> has a struct zt_context of its own, for SME2's ZT register. That one is
 * declared first, and from here on the name means the tuner's. */
#if defined(__aarch64__) && defined(__linux__)
#include <signal.h>
#define zt_context zt_tuner_context
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct zt_tuner zt_tuner;

/* Zero means the default in every member. For no exploration or no warm-up, give -1. */
typedef struct zt_tuner_options {
  uint64_t seed;
  double exploration;
  int warm_up;
  const char* cost;
  int by_core_class;
  size_t max_contexts;
  const char* tag;
  double caution;
} zt_tuner_options;

typedef struct zt_context {
  uint64_t size;
  const char* key;
  double work;
} zt_context;

/* `count` values, or if `values` is NULL, those from `first` to `last`. A step of 0 is 1. */
typedef struct zt_range {
  const char* name;
  int first, last, step;
  const int* values;
  size_t count;
  /* May be NULL. */
  const int* start;
} zt_range;

typedef struct zt_pick {
  size_t index;
  int value;
  int values[8];
  int trial;
  /* For zonetrace's own use. */
  uint64_t ticket[8];
} zt_pick;

/* These three give NULL if an argument is wrong. `options` may be NULL. */
zt_tuner* zt_choice_create(const char* name, const char* const* names, size_t count,
                           const zt_tuner_options* options, zt_error* error);
zt_tuner* zt_fit_create(const char* name, const zt_range* ranges, size_t count,
                        const zt_tuner_options* options, zt_error* error);
/* `limit` is in the unit of the costs. */
zt_tuner* zt_budget_create(const char* name, const zt_range* quality, double limit,
                           const zt_tuner_options* options, zt_error* error);
/* Leaves NULL alone. */
void zt_tuner_destroy(zt_tuner* tuner);

/* `context` may be NULL. */
zt_pick zt_tuner_pick(zt_tuner* tuner, const zt_context* context);
void zt_tuner_report(zt_tuner* tuner, const zt_pick* pick, double cost);
void zt_tuner_report_time(zt_tuner* tuner, const zt_pick* pick, int64_t duration_ns);
zt_pick zt_tuner_start(zt_tuner* tuner, const zt_context* context);
void zt_tuner_finish(zt_tuner* tuner, const zt_pick* pick);
zt_pick zt_tuner_best(const zt_tuner* tuner, const zt_context* context);

/* `reason` may be NULL. */
void zt_tuner_fail(zt_tuner* tuner, const zt_pick* pick, const char* reason);
int zt_tuner_fail_option(zt_tuner* tuner, const char* option, const char* reason, zt_error* error);
void zt_tuner_freeze(zt_tuner* tuner, int frozen);
/* NULL ends it. */
int zt_tuner_force(zt_tuner* tuner, const char* option, zt_error* error);
void zt_tuner_reset(zt_tuner* tuner);

/* These two do nothing to a choice or a fit. */
void zt_budget_set_limit(zt_tuner* budget, double limit);
void zt_budget_set_thermal_headroom(zt_tuner* budget, double headroom);

int zt_tuner_save(const zt_tuner* tuner, const char* file, zt_error* error);
int zt_tuner_load(zt_tuner* tuner, const char* file, zt_error* error);
int zt_tuner_load_json(zt_tuner* tuner, const char* text, zt_error* error);

/* As snprintf, these write at most `size` bytes, and give the length of the whole text. */
size_t zt_tuner_label(const zt_tuner* tuner, const zt_pick* pick, char* text, size_t size);
size_t zt_tuner_explain(const zt_tuner* tuner, char* text, size_t size);
/* One on each line. */
size_t zt_tuner_notes(const zt_tuner* tuner, char* text, size_t size);
size_t zt_tuner_json(const zt_tuner* tuner, char* text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
