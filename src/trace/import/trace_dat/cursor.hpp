#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "trace/import/containers/unpack.hpp"
#include "trace/import/text/stored_text.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace::trace_dat {

/// The file ends before what was asked for.
struct EndOfFile : std::exception {};

[[noreturn]] inline void damaged(const std::string& how) {
  throw Failure("this trace.dat file is damaged: " + how);
}

/// Of at most 8 bytes.
inline std::uint64_t number_in(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at)
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? at : bytes.size() - 1 - at]);
  return value;
}

enum class Compression : std::uint8_t { none, zlib, zstd };

/// Reads on through a file, or through a section of it in memory. Past the end of a file it throws EndOfFile,
/// and past that of a section, a Failure.
class Cursor {
 public:
  static constexpr std::uint64_t part_size_limit = 256 << 20;

  Cursor(const StoredText& file, std::uint64_t offset, bool big_endian)
      : file_(&file), size_(file.size()), offset_(offset), big_endian_(big_endian) {}
  Cursor(std::string section, bool big_endian)
      : held_(std::move(section)), size_(held_.size()), big_endian_(big_endian) {}

  std::uint64_t offset() const { return offset_; }
  std::uint64_t left() const { return size_ - std::min(offset_, size_); }

  std::string bytes(std::uint64_t size, std::string_view what);
  std::uint64_t number(std::size_t size) { return number_in(view(size), big_endian_); }
  /// Up to a zero byte.
  std::string string();
  void skip(std::uint64_t size);
  /// Reads two sizes and the data. Empty if that does not unpack to its size.
  std::optional<std::string> unpack(
      Compression compression, std::uint64_t limit, std::string_view what,
      const CountBytes& count = [](std::size_t) {});

 private:
  void need(std::uint64_t size) const;
  std::string_view view(std::size_t size);

  const StoredText* file_ = nullptr;
  std::string held_;
  std::uint64_t held_from_ = 0;
  std::uint64_t size_;
  std::uint64_t offset_ = 0;
  bool big_endian_;
};

}  // namespace zonetrace::trace::trace_dat
