#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {

std::int64_t process_id() { return getpid(); }

KeepLastError::KeepLastError() : errno_(errno) {}

KeepLastError::~KeepLastError() { errno = errno_; }

std::optional<ThreadSlot> make_thread_slot(void (*at_thread_end)(void*)) {
  pthread_key_t key{};
  if (pthread_key_create(&key, at_thread_end) != 0) return std::nullopt;
  return static_cast<ThreadSlot>(key);
}

void* thread_value(ThreadSlot slot) { return pthread_getspecific(static_cast<pthread_key_t>(slot)); }

void set_thread_value(ThreadSlot slot, void* value) {
  pthread_setspecific(static_cast<pthread_key_t>(slot), value);
}

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

void keep_module_loaded() {
  static const char within_this_module = 0;
  // To name dlopen would earn every static program a warning from glibc, and it has nothing to unload.
  const auto load = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_DEFAULT, "dlopen"));
  Dl_info module{};
  if (load != nullptr && dladdr(&within_this_module, &module) != 0) {
    load(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
  // The program itself is not found by its name, and needs no keeping.
  dlerror();
}

}  // namespace zonetrace::zones::os
