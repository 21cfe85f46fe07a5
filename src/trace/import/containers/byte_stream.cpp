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

Input stream_of_pieces(std::function<bool(std::string&)> produce) {
  return stream_of([produce = std::move(produce), piece = std::string(), used = std::size_t{0},
                    ended = false](char* to, std::size_t size) mutable {
    while (used == piece.size() && !ended) {
      piece.clear();
      used = 0;
      ended = !produce(piece);
    }
    const std::size_t copied = piece.copy(to, size, used);
    used += copied;
    return copied;
  });
}

Input metered(Input input, std::function<void(std::size_t)> meter) {
  return stream_of([input = std::move(input), meter = std::move(meter)](char* to, std::size_t size) {
    const std::size_t got = input->read(to, size);
    meter(got);
    return got;
  });
}

std::string_view PeekStream::peek(std::size_t size) {
  if (source_ && buffer_.size() - used_ < size) {
    buffer_.erase(0, std::exchange(used_, 0));
    std::size_t filled = buffer_.size();
    // Reading ahead keeps many small skips from moving the buffer each time.
    buffer_.resize(size + size / 2);
    while (source_ && filled < size) {
      const std::size_t got = source_(buffer_.data() + filled, buffer_.size() - filled);
      if (got == 0) source_ = nullptr;
      filled += got;
    }
    buffer_.resize(filled);
  }
  return std::string_view(buffer_).substr(used_, size);
}

std::size_t PeekStream::read(char* to, std::size_t size) {
  if (used_ == buffer_.size() && source_) {
    const std::size_t got = source_(to, size);
    if (got == 0) source_ = nullptr;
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
