#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "runtime/counters/perf/abi.hpp"
#include "runtime/counters/platform.hpp"

namespace zonetrace::counters::platform {
namespace {

static_assert(sizeof(perf::Attributes) == PERF_ATTR_SIZE_VER1);
static_assert(offsetof(perf::Attributes, config) == offsetof(perf_event_attr, config));
static_assert(offsetof(perf::Attributes, read_format) == offsetof(perf_event_attr, read_format));
static_assert(perf::type_hardware == PERF_TYPE_HARDWARE && perf::type_software == PERF_TYPE_SOFTWARE);
static_assert(perf::type_cache == PERF_TYPE_HW_CACHE && perf::type_raw == PERF_TYPE_RAW);
static_assert(perf::format_times == (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
static_assert(perf::format_group == PERF_FORMAT_GROUP);
static_assert(perf::request_enable == PERF_EVENT_IOC_ENABLE && perf::whole_group == PERF_IOC_FLAG_GROUP);
static_assert(request_number<std::uint64_t>(Direction::both, 9, 2) == _IOWR(9, 2, std::uint64_t));
static_assert(request_number<std::uint32_t>(Direction::in, 9, 2) == _IOW(9, 2, std::uint32_t));

template <class Call>
int outcome_of(Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) return static_cast<int>(result);
    if (errno != EINTR) return -errno;
  }
}

class LinuxKernel final : public Kernel {
 public:
  int open(const char* path, bool writable) override {
    return outcome_of([&] { return ::open(path, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC); });
  }
  int perf_event_open(const perf::Attributes& attributes, int tid, int cpu, int leader) override {
    return outcome_of(
        [&] { return syscall(SYS_perf_event_open, &attributes, tid, cpu, leader, PERF_FLAG_FD_CLOEXEC); });
  }
  void close(int file) override { ::close(file); }
  int ioctl(int file, std::uint32_t request, std::uintptr_t argument) override {
    // The C libraries disagree on the type of the request.
    return outcome_of([&] { return syscall(SYS_ioctl, file, std::uintptr_t{request}, argument); });
  }
  int read(int file, void* buffer, std::size_t size) override {
    // Neither perf nor /proc lets a signal break a read off, and every sample comes this way.
    const ssize_t got = ::read(file, buffer, size);
    return got >= 0 ? static_cast<int>(got) : -errno;
  }
  int reread(int file, void* buffer, std::size_t size) override {
    return outcome_of([&] { return pread(file, buffer, size, 0); });
  }
  int map(int file, std::size_t size, const std::byte*& address) override {
    const void* mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (mapped == MAP_FAILED) return -errno;
    address = static_cast<const std::byte*>(mapped);
    return 0;
  }
  void unmap(const std::byte* address, std::size_t size) override {
    munmap(const_cast<std::byte*>(address), size);
  }
  int poll(int file, int milliseconds) override {
    pollfd wanted{file, POLLIN, 0};
    const int ready = outcome_of([&] { return ::poll(&wanted, 1, milliseconds); });
    return ready > 0 && (wanted.revents & POLLIN) == 0 ? -EIO : ready;
  }
};

}  // namespace

Kernel* live_kernel() {
  // Never destroyed, because a thread's counters may outlive the statics.
  static union Lasting {
    Lasting() : kernel() {}
    ~Lasting() {}
    LinuxKernel kernel;
  } lasting;
  return &lasting.kernel;
}

}  // namespace zonetrace::counters::platform
