#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "trace/import/containers/input_file.hpp"
#include "trace/model/payloads.hpp"

namespace zonetrace::trace {

/// A trace's text, kept so that payloads can be read later and a trace in great disorder can be read twice.
class StoredText : public Payloads {
 public:
  virtual std::uint64_t size() const = 0;
  /// Safe from any thread. Throws Failure if the bytes are no longer there.
  virtual void copy(std::uint64_t offset, char* to, std::size_t size) const = 0;

  std::optional<std::string_view> read(PayloadRef payload, std::string& scratch) const final;
  Result<void> status() const final;

 protected:
  struct Block {
    std::uint64_t start = 0;
    std::string text;
  };

  /// Sets `block` to the one that holds this offset.
  virtual void load_block(std::uint64_t offset, Block& block) const = 0;

 private:
  const Block& block_at(std::uint64_t offset) const;

  mutable std::mutex mutex_;
  /// Several, because rows in time order alternate between the parts of a file that is out of order.
  mutable std::array<Block, 32> cache_;
  mutable std::size_t last_used_ = 0;
  mutable std::size_t next_replaced_ = 0;
  mutable Result<void> status_;
};

/// A plain file stays where it is.
class FileText final : public StoredText {
 public:
  explicit FileText(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {}

  std::uint64_t size() const override { return file_->size().value_or(0); }
  void copy(std::uint64_t offset, char* to, std::size_t size) const override {
    file_->read_at(offset, to, size);
  }

 private:
  void load_block(std::uint64_t offset, Block& block) const override;

  std::shared_ptr<const InputFile> file_;
};

/// A stream is kept in memory, packed with LZ4 to about a fifth.
class PackedText final : public StoredText {
 public:
  struct Piece {
    std::uint64_t start;
    std::size_t size;
    std::string packed;
  };

  /// Safe from any thread.
  static std::vector<Piece> pack(std::string_view text, std::uint64_t offset);
  /// In order.
  void append(std::vector<Piece> pieces) { std::ranges::move(pieces, std::back_inserter(pieces_)); }

  std::uint64_t size() const override {
    return pieces_.empty() ? 0 : pieces_.back().start + pieces_.back().size;
  }
  void copy(std::uint64_t offset, char* to, std::size_t size) const override;

 private:
  void load_block(std::uint64_t offset, Block& block) const override;

  std::vector<Piece> pieces_;
};

/// Keeps payloads one after another, packed.
class PayloadStore {
 public:
  /// The size is below 1 << PayloadRef::size_bits.
  PayloadRef add(std::string_view payload);
  std::shared_ptr<PackedText> finish();

 private:
  void pack();

  std::shared_ptr<PackedText> packed_ = std::make_shared<PackedText>();
  std::string unpacked_;
};

}  // namespace zonetrace::trace
