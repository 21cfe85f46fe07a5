#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cpu/designs/cpuid.hpp"
#include "runtime/cpu/source/source.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::cpu {

/// Reads facts from files, and keeps the first reason for which each was lost. A missing file is
/// no reason yet, since another may give the same fact; an unreadable or garbled one is.
class FactReader {
 public:
  explicit FactReader(Source& source) : source_(source) {}

  Source& source() { return source_; }

  /// The bytes and the text last until the next read.
  std::optional<std::string_view> bytes(std::string_view fact, const std::string& path);
  /// Trimmed, and never empty.
  std::optional<std::string_view> text(std::string_view fact, const std::string& path);
  std::optional<std::int64_t> number(std::string_view fact, const std::string& path, std::int64_t least,
                                     std::int64_t most);
  /// Never an empty list.
  std::optional<CpuList> cpus(std::string_view fact, const std::string& path);
  std::optional<CpuidLeaves> leaves(std::string_view fact, const std::string& path);

  /// Whether the last file asked for was not there at all.
  bool last_was_missing() const { return last_was_missing_; }

  void note(std::string_view fact, std::string reason);
  void note_garbled(std::string_view fact, std::string_view path, std::string_view content);
  std::vector<Gap> take_gaps() { return std::move(gaps_); }

 private:
  Source& source_;
  std::vector<Gap> gaps_;
  bool last_was_missing_ = false;
};

}  // namespace zonetrace::cpu
