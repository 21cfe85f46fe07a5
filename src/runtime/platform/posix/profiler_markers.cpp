#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "runtime/profiler/marker_line.hpp"
#include "runtime/profiler/system.hpp"

// Android has these from API level 23. Anywhere else they are null.
#ifdef __ELF__
extern "C" {
[[gnu::weak]] bool ATrace_isEnabled();
[[gnu::weak]] void ATrace_beginSection(const char* name);
[[gnu::weak]] void ATrace_endSection();
}
#else
constexpr bool (*ATrace_isEnabled)() = nullptr;
constexpr void (*ATrace_beginSection)(const char*) = nullptr;
constexpr void (*ATrace_endSection)() = nullptr;
#endif

namespace zonetrace::zones::os {
namespace {

bool write_marker(int descriptor, const MarkerLine& line) {
  ssize_t written = 0;
  do {
    written = write(descriptor, line.bytes.data(), line.size);
  } while (written < 0 && errno == EINTR);
  return written > 0;
}

}  // namespace

Result<std::unique_ptr<MarkerOutput>> MarkerOutput::open(const std::filesystem::path& file) {
  if (file.empty() && ATrace_isEnabled != nullptr) return std::unique_ptr<MarkerOutput>(new MarkerOutput(-1));
  const std::string path = file.empty() ? "/sys/kernel/tracing/trace_marker" : file.string();
  const int descriptor =
      ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | (file.empty() ? 0 : O_CREAT), 0666);
  if (descriptor < 0) {
    return Error{"cannot write markers to " + path + ": " + std::generic_category().message(errno) +
                 (file.empty() ? "; that needs tracefs mounted, and usually root" : "")};
  }
  return std::unique_ptr<MarkerOutput>(new MarkerOutput(descriptor));
}

MarkerOutput::~MarkerOutput() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool MarkerOutput::begin(const std::string& name) const {
  // The kernel refuses the write while tracing is off.
  if (descriptor_ >= 0) return write_marker(descriptor_, MarkerLine('B', getpid(), name));
  if (!ATrace_isEnabled()) return false;
  ATrace_beginSection(name.c_str());
  return true;
}

void MarkerOutput::end() const {
  if (descriptor_ < 0) return ATrace_endSection();
  write_marker(descriptor_, MarkerLine('E', getpid()));
}

}  // namespace zonetrace::zones::os
