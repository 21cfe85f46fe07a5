#ifndef PROGRAM_H
#define PROGRAM_H

#include <string.h>
#include <zonetrace/zonetrace.h>

#include "../check.h"

#define SAME(text, other) ((text) != NULL && strcmp(text, other) == 0)

void use_profiler(void);
void use_cpu(void);
void use_counters(void);
void use_tuners(void);

#endif
