#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

namespace zonetrace::record {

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

}  // namespace zonetrace::record
