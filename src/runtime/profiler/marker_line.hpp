#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace zonetrace::zones {

/// "B|pid|name\n" or "E|pid\n", built without allocating, and short enough for every kernel.
class MarkerLine {
 public:
  static MarkerLine begin(std::int64_t pid, std::string_view name);
  static MarkerLine end(std::int64_t pid);

  const char* data() const { return bytes_.data(); }
  std::size_t size() const { return size_; }

 private:
  MarkerLine(char kind, std::int64_t pid);

  std::array<char, 960> bytes_;
  std::size_t size_;
};

}  // namespace zonetrace::zones
