#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace zonetrace::counters {

namespace perf {
struct Attributes;
}

/// Every system call that a driver is reached through, so that tests can stand in for the driver.
/// As in the kernel, a failure is the negated errno value.
class Kernel {
 public:
  virtual ~Kernel() = default;

  virtual int open(const char* path, bool writable) = 0;
  virtual int perf_event_open(const perf::Attributes& attributes, int tid, int cpu, int leader) = 0;
  virtual void close(int file) = 0;
  virtual int ioctl(int file, std::uint32_t request, std::uintptr_t argument) = 0;
  virtual int read(int file, void* buffer, std::size_t size) = 0;
  /// Reads from the start, which makes sysfs write the file afresh.
  virtual int reread(int file, void* buffer, std::size_t size) = 0;
  /// Read-only and private, from offset 0.
  virtual int map(int file, std::size_t size, const std::byte*& address) = 0;
  virtual void unmap(const std::byte* address, std::size_t size) = 0;
  /// 1 if there is something to read, 0 if the time ran out.
  virtual int poll(int file, int milliseconds) = 0;
};

/// Owns a descriptor, or holds the error that came in its place.
class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(Kernel& kernel, int result) : kernel_(&kernel), result_(result) {}
  Descriptor(Descriptor&& other) noexcept { *this = std::move(other); }
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(kernel_, other.kernel_);
    std::swap(result_, other.result_);
    return *this;
  }
  ~Descriptor() {
    if (result_ >= 0) kernel_->close(result_);
  }

  explicit operator bool() const { return result_ >= 0; }
  int number() const { return result_; }
  int error() const { return result_ < 0 ? -result_ : 0; }
  Kernel& kernel() const { return *kernel_; }

  template <class Argument>
  int call(std::uint32_t request, Argument& argument) const {
    return call_with_value(request, reinterpret_cast<std::uintptr_t>(&argument));
  }
  int call_with_value(std::uint32_t request, std::uintptr_t value) const {
    return kernel_->ioctl(result_, request, value);
  }

 private:
  Kernel* kernel_ = nullptr;
  int result_ = -1;
};

/// Linux's ioctl numbers, as Arm and x86 lay them out.
enum class Direction : std::uint32_t { none = 0, in = 1, out = 2, both = 3 };

template <class Argument>
constexpr std::uint32_t request_number(Direction direction, std::uint32_t type, std::uint32_t number) {
  return static_cast<std::uint32_t>(direction) << 30 | std::uint32_t{sizeof(Argument)} << 16 | type << 8 |
         number;
}

}  // namespace zonetrace::counters
