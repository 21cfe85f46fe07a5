#pragma once

#include <fmt/core.h>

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

  std::string bytes(std::uint64_t size, std::string_view what) {
    check_size(size, part_size_limit, what);
    return std::string(view(size));
  }

  std::uint64_t number(std::size_t size) { return number_in(view(size), big_endian_); }

  /// Up to a zero byte.
  std::string string() {
    constexpr std::size_t longest = 1024;
    std::string text;
    for (char c = 0; (c = view(1).front()) != '\0'; text += c) check_size(text.size(), longest, "a name");
    return text;
  }

  void skip(std::uint64_t size) {
    need(size);
    offset_ += size;
  }

  /// Reads two sizes and the data. Empty if that does not unpack to its size.
  std::optional<std::string> unpack(
      std::string_view compression, std::uint64_t limit, std::string_view what,
      const CountBytes& count = [](std::size_t) {}) {
    const std::uint64_t packed_size = number(4);
    const std::uint64_t size = number(4);
    check_size(std::max(packed_size, size), limit, what);
    const std::string_view packed = view(packed_size);
    std::string plain;
    if (size == 0) return plain;
    const bool whole = !compression.empty() &&
                       (compression == "zstd" ? unpack_zstd : unpack_zlib)(packed, plain, size, count);
    if (!whole || plain.size() != size) return std::nullopt;
    return plain;
  }

 private:
  static void check_size(std::uint64_t size, std::uint64_t limit, std::string_view what) {
    if (size > limit)
      damaged(
          fmt::format("it gives {} a size of {} bytes, and the limit is {} KiB", what, size, limit >> 10));
  }

  void need(std::uint64_t size) const {
    if (size <= left()) return;
    if (file_ != nullptr) throw EndOfFile();
    damaged("a section or an option is shorter than what it should hold");
  }

  std::string_view view(std::size_t size) {
    need(size);
    if (size == 0) return {};
    if (offset_ + size > held_from_ + held_.size()) {
      constexpr std::size_t read_ahead = 32 << 10;
      held_.resize(std::min<std::uint64_t>(std::max(size, read_ahead), left()));
      held_from_ = offset_;
      file_->copy(offset_, held_.data(), held_.size());
    }
    offset_ += size;
    return std::string_view(held_).substr(offset_ - size - held_from_, size);
  }

  const StoredText* file_ = nullptr;
  std::string held_;
  std::uint64_t held_from_ = 0;
  std::uint64_t size_;
  std::uint64_t offset_ = 0;
  bool big_endian_;
};

}  // namespace zonetrace::trace::trace_dat
