#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "zonetrace/result.hpp"

namespace zonetrace::files {

/// A file that is written whole or not at all: what was at `path` stays until commit() succeeds.
/// Until then it has no name, where the system allows that, so that not even a kill leaves anything behind.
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
  /// Offers `make` names beside the target, until it takes one or fails for another reason than EEXIST.
  bool make_temporary(const std::function<bool(const std::filesystem::path&)>& make);
  Result<void> open_temporary();
  Result<void> name_temporary();
  Error failure(int code) const;

  std::string shown_path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  /// Of the file that is replaced.
  std::optional<std::filesystem::perms> permissions_;
  std::FILE* file_ = nullptr;
  bool unnamed_ = false;
};

using Sink = std::function<Result<void>(std::string_view piece)>;

/// The file is replaced only if `produce` succeeds.
Result<void> write_in_pieces(const std::filesystem::path& path,
                             const std::function<Result<void>(const Sink&)>& produce);

Result<void> write_whole_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace zonetrace::files
