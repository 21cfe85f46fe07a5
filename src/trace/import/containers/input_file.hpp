#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "trace/import/containers/byte_stream.hpp"

namespace zonetrace::trace {

/// An open file, pipe or standard input. It is never mapped: a mapped file stays resident, and kills
/// the process if it shrinks.
class InputFile {
 public:
  /// "-" is standard input. Throws Failure, as the reads do.
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// Set for a file that can be read at any offset; it is the size when the file was opened.
  std::optional<std::uint64_t> size() const { return size_; }
  /// Only within size().
  void read_at(std::uint64_t offset, char* to, std::size_t size) const;
  std::size_t read_next(char* to, std::size_t size);
  /// How far read_next() has come.
  std::uint64_t position() const { return position_; }
  /// A file may grow while it is in use, but one that shrank or was recorded again ends differently.
  void check_unchanged() const;

 private:
  /// Gives fewer bytes only where the file ends.
  std::size_t read_some_at(std::uint64_t offset, char* to, std::size_t size) const;
  std::string last_bytes() const;

  int descriptor_;
  std::uint64_t start_ = 0;
  std::optional<std::uint64_t> size_;
  std::string ending_;
  std::atomic<std::uint64_t> position_ = 0;
};

inline Input stream_of(const std::shared_ptr<InputFile>& file) {
  return stream_of(std::bind_front(&InputFile::read_next, file));
}

/// What messages call this input.
inline std::string shown_name(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace zonetrace::trace
