#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/cpu/source/source.hpp"
#include "runtime/files/atomic_file.hpp"

namespace zonetrace::record {

/// A comment that becomes a row of `metadata`; none if `value` is empty.
std::string fact_remark(std::string_view name, std::string_view value);
/// The comments that give the `cpu` table its classes.
std::string cpu_remarks(cpu::Source& machine);

/// The trace being written. Nothing is at its path before commit(). Throws trace::Failure.
class TraceFile {
 public:
  /// "-" is standard output, which is written where it stands and never replaced.
  explicit TraceFile(const std::filesystem::path& path);

  void write(std::string_view text);
  void commit();

 private:
  /// Null for standard output.
  std::unique_ptr<files::AtomicFile> file_;
};

}  // namespace zonetrace::record
