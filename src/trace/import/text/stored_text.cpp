#include "trace/import/text/stored_text.hpp"

#include <lz4.h>

#include <algorithm>

#include "trace/model/failure.hpp"

namespace zonetrace::trace {

const StoredText::Block& StoredText::block_at(std::uint64_t offset) const {
  for (std::size_t tried = 0; tried < cache_.size(); ++tried) {
    const Block& block = cache_[last_used_];
    if (offset - block.start < block.text.size()) return block;
    last_used_ = (last_used_ + 1) % cache_.size();
  }
  last_used_ = std::exchange(next_replaced_, (next_replaced_ + 1) % cache_.size());
  Block block = std::exchange(cache_[last_used_], {});
  load_block(offset, block);
  return cache_[last_used_] = std::move(block);
}

std::optional<std::string_view> StoredText::read(PayloadRef payload, std::string& scratch) const {
  const std::lock_guard lock(mutex_);
  scratch.clear();
  try {
    while (scratch.size() < payload.size()) {
      const std::uint64_t offset = payload.offset() + scratch.size();
      const Block& block = block_at(offset);
      scratch.append(block.text, offset - block.start, payload.size() - scratch.size());
    }
  } catch (const Failure& failure) {
    status_ = Error{failure.what()};
    return std::nullopt;
  }
  return scratch;
}

Result<void> StoredText::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void FileText::load_block(std::uint64_t offset, Block& block) const {
  constexpr std::size_t file_block_size = 16 << 10;
  file_->check_unchanged();
  block.start = offset - offset % file_block_size;
  block.text.resize(std::min<std::uint64_t>(file_block_size, size() - block.start));
  copy(block.start, block.text.data(), block.text.size());
}

std::vector<PackedText::Piece> PackedText::pack(std::string_view text, std::uint64_t offset) {
  constexpr std::size_t packed_block_size = 64 << 10;
  std::vector<Piece> pieces;
  std::array<char, LZ4_COMPRESSBOUND(packed_block_size)> packed;
  for (std::size_t at = 0; at < text.size(); at += packed_block_size) {
    const std::string_view part = text.substr(at, packed_block_size);
    const int size = LZ4_compress_default(part.data(), packed.data(), static_cast<int>(part.size()),
                                          static_cast<int>(packed.size()));
    pieces.push_back({offset + at, part.size(), std::string(packed.data(), static_cast<std::size_t>(size))});
  }
  return pieces;
}

void PackedText::load_block(std::uint64_t offset, Block& block) const {
  const Piece& piece = *std::prev(std::ranges::upper_bound(pieces_, offset, {}, &Piece::start));
  block.start = piece.start;
  block.text.resize(piece.size);
  LZ4_decompress_safe(piece.packed.data(), block.text.data(), static_cast<int>(piece.packed.size()),
                      static_cast<int>(piece.size));
}

void PackedText::copy(std::uint64_t offset, char* to, std::size_t size) const {
  Block block;
  for (std::size_t done = 0; done < size;) {
    load_block(offset + done, block);
    done += block.text.copy(to + done, size - done, offset + done - block.start);
  }
}

PayloadRef PayloadStore::add(std::string_view payload) {
  constexpr std::size_t piece_size = 60 << 10;
  if (unpacked_.size() >= piece_size) pack();
  const PayloadRef place(packed_->size() + unpacked_.size(), payload.size());
  unpacked_ += payload;
  return place;
}

void PayloadStore::pack() {
  packed_->append(PackedText::pack(unpacked_, packed_->size()));
  unpacked_.clear();
}

std::shared_ptr<PackedText> PayloadStore::finish() {
  pack();
  return std::move(packed_);
}

}  // namespace zonetrace::trace
