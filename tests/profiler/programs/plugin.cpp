#include <cstdio>

#include "zonetrace/profiler.hpp"

#ifdef _WIN32
#define PLUGIN_EXPORT extern "C" __declspec(dllexport)
#else
#define PLUGIN_EXPORT extern "C"
#endif

/// Calls `inside`, if given, within a zone.
PLUGIN_EXPORT void run_zone(void (*inside)()) {
  ZT_ZONE(PLUGIN_NAME);
  if (inside != nullptr) inside();
}

PLUGIN_EXPORT void run_on_stack(void (*inside)()) {
  zonetrace::ZoneStack stack("job");
  zonetrace::profiler().switch_stack(&stack);
  inside();
}

PLUGIN_EXPORT void switch_off() { zonetrace::profiler().set_mode(zonetrace::ZoneMode::off); }

PLUGIN_EXPORT void report(char* text, std::size_t size) {
  std::snprintf(text, size, "%s", zonetrace::profiler().folded(zonetrace::Weight::calls).c_str());
}
