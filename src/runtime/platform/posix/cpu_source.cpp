#include <thread>

#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/source/process_files.hpp"

namespace zonetrace::cpu::platform {

/// POSIX gives the number of CPUs; on x86, cpuid gives the rest.
std::unique_ptr<Source> live_source() {
  FileMap files{{process_file::cpu_count, std::to_string(std::thread::hardware_concurrency())}};
  for (const char* path : {process_file::architecture, process_file::cpuid, process_file::cpuid_brand}) {
    if (auto content = make_process_file(path)) files[path] = *std::move(content);
  }
  return std::make_unique<MemorySource>(std::move(files));
}

}  // namespace zonetrace::cpu::platform
