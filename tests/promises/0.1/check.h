#ifndef CHECK_H
#define CHECK_H

/* For the C and C++ programs. The build sets STORED to the folder of stored files, and HAS_SCHEDULER to 0
 * where the system tells neither affinity nor usage. */

#include <stdio.h>
#include <stdlib.h>

#define CHECK(...) check((__VA_ARGS__) ? 1 : 0, __FILE__, __LINE__, #__VA_ARGS__)

static void check(int holds, const char* file, int line, const char* condition) {
  if (holds) return;
  fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, condition);
  exit(1);
}

#endif
