#include "program.h"

int main(void) {
  use_profiler();
  use_cpu();
  use_counters();
  use_tuners();
  return 0;
}
