#include "trace/import/trace_dat/cursor.hpp"

#include <fmt/core.h>

namespace zonetrace::trace::trace_dat {
namespace {

void check_size(std::uint64_t size, std::uint64_t limit, std::string_view what) {
  if (size > limit)
    damaged(fmt::format("it gives {} a size of {} bytes, and the limit is {} KiB", what, size, limit >> 10));
}

}  // namespace

void Cursor::need(std::uint64_t size) const {
  if (size <= left()) return;
  if (file_ != nullptr) throw EndOfFile();
  damaged("a section or an option is shorter than what it should hold");
}

std::string_view Cursor::view(std::size_t size) {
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

std::string Cursor::bytes(std::uint64_t size, std::string_view what) {
  check_size(size, part_size_limit, what);
  return std::string(view(size));
}

std::string Cursor::string() {
  constexpr std::size_t longest = 1024;
  std::string text;
  for (char c = 0; (c = view(1).front()) != '\0'; text += c) check_size(text.size(), longest, "a name");
  return text;
}

void Cursor::skip(std::uint64_t size) {
  need(size);
  offset_ += size;
}

std::optional<std::string> Cursor::unpack(Compression compression, std::uint64_t limit, std::string_view what,
                                          const CountBytes& count) {
  const std::uint64_t packed_size = number(4);
  const std::uint64_t size = number(4);
  check_size(std::max(packed_size, size), limit, what);
  const std::string_view packed = view(packed_size);
  std::string plain;
  if (size == 0) return plain;
  const bool whole =
      compression != Compression::none &&
      (compression == Compression::zstd ? unpack_zstd : unpack_zlib)(packed, plain, size, count);
  if (!whole || plain.size() != size) return std::nullopt;
  return plain;
}

}  // namespace zonetrace::trace::trace_dat
