#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <utility>

namespace zonetrace::process {

/// An open file that no command inherits. False if it could not be opened, and then errno says why.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {
    if (number >= 0) fcntl(number, F_SETFD, FD_CLOEXEC);
  }
  Descriptor(const std::filesystem::path& path, int flags, mode_t permissions = 0)
      : number_(open(path.c_str(), flags | O_CLOEXEC, permissions)) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_ = -1;
};

/// False if it could not be made, and then errno says why.
struct Pipe {
  Pipe() {
    if (int ends[2]; pipe(ends) == 0) {
      read_end = Descriptor(ends[0]);
      write_end = Descriptor(ends[1]);
    }
  }

  explicit operator bool() const { return static_cast<bool>(read_end); }
  bool send(int number) const { return write(write_end.number(), &number, sizeof number) > 0; }
  /// Waits for a number. Nothing if every writing end was closed instead.
  std::optional<int> receive() const {
    int number = 0;
    ssize_t size = 0;
    while ((size = read(read_end.number(), &number, sizeof number)) < 0 && errno == EINTR) continue;
    return size > 0 ? std::optional(number) : std::nullopt;
  }

  Descriptor read_end, write_end;
};

}  // namespace zonetrace::process
