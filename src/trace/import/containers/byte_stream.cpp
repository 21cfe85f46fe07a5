#include "trace/import/containers/byte_stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "trace/model/failure.hpp"

namespace zonetrace::trace {

std::string list_members(const std::vector<std::string>& names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 20);
  const std::string list = fmt::format("{}", fmt::join(std::span(names).first(shown), ", "));
  return shown == names.size() ? list : fmt::format("{} and {} more", list, names.size() - shown);
}

std::size_t PieceStream::read(char* to, std::size_t size) {
  while (used_ == piece_.size() && !ended_) {
    piece_.clear();
    used_ = 0;
    ended_ = !produce(piece_);
  }
  const std::size_t copied = piece_.copy(to, size, used_);
  used_ += copied;
  return copied;
}

std::string_view PeekStream::peek(std::size_t size) {
  if (source_ && buffer_.size() - used_ < size) {
    buffer_.erase(0, std::exchange(used_, 0));
    std::size_t filled = buffer_.size();
    // Reading ahead keeps many small skips from moving the buffer each time.
    buffer_.resize(size + size / 2);
    while (source_ && filled < size) {
      const std::size_t got = source_->read(buffer_.data() + filled, buffer_.size() - filled);
      if (got == 0) source_.reset();
      filled += got;
    }
    buffer_.resize(filled);
  }
  return std::string_view(buffer_).substr(used_, size);
}

std::size_t PeekStream::read(char* to, std::size_t size) {
  if (used_ == buffer_.size() && source_) {
    const std::size_t got = source_->read(to, size);
    if (got == 0) source_.reset();
    return got;
  }
  const std::size_t copied = buffer_.copy(to, size, used_);
  used_ += copied;
  return copied;
}

std::string PeekStream::read_all(std::size_t limit, std::string_view what) {
  std::string all;
  for (std::string_view piece; !(piece = peek(input_piece_size)).empty(); skip(piece.size())) {
    if (all.size() + piece.size() > limit) {
      throw Failure(fmt::format("{} is larger than the limit of {} MiB", what, limit >> 20));
    }
    all += piece;
  }
  return all;
}

}  // namespace zonetrace::trace
