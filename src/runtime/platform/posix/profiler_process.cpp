#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "runtime/profiler/system.hpp"

// A static program has nothing to unload, and should not get glibc's loader for the sake of this file.
#ifdef __ELF__
#pragma weak dladdr
#pragma weak dlopen
#endif

namespace zonetrace::zones::os {

std::int64_t process_id() { return getpid(); }

KeepLastError::KeepLastError() : errno_(errno) {}

KeepLastError::~KeepLastError() { errno = errno_; }

bool ThreadSlot::create(void (*at_thread_end)(void*)) {
  pthread_key_t key{};
  if (pthread_key_create(&key, at_thread_end) != 0) return false;
  key_ = static_cast<std::uintptr_t>(key);
  return true;
}

void* ThreadSlot::get() const { return pthread_getspecific(static_cast<pthread_key_t>(key_)); }

void ThreadSlot::set(void* value) const { pthread_setspecific(static_cast<pthread_key_t>(key_), value); }

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

void keep_module_loaded() {
  static const char within_this_module = 0;
  const auto find = &dladdr;
  const auto load = &dlopen;
  Dl_info module{};
  if (find == nullptr || load == nullptr || find(&within_this_module, &module) == 0) return;
  // The program itself is not found by this name, and needs no keeping.
  if (load(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr) dlerror();
}

}  // namespace zonetrace::zones::os
