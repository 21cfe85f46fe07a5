#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "zonetrace/result.hpp"

namespace zonetrace::files {

/// A file that is written whole or not at all: what was at `path` stays until commit() succeeds.
/// A device, a pipe or an open file with no name cannot be replaced, and is written directly.
class AtomicFile {
 public:
  static Result<std::unique_ptr<AtomicFile>> create(const std::filesystem::path& path);

  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  Result<void> write(std::string_view bytes);
  Result<void> commit();

 private:
  AtomicFile() = default;
  Error failure(int code) const;

  std::string shown_path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
};

Result<void> write_whole_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace zonetrace::files
