#ifndef ZONETRACE_ZONETRACE_H
#define ZONETRACE_ZONETRACE_H

/* The whole C API of the runtime library. */
#include "zonetrace/c/counters.h"
#include "zonetrace/c/cpu.h"
#include "zonetrace/c/error.h"
#include "zonetrace/c/profiler.h"
#include "zonetrace/c/tuner.h"

#endif
