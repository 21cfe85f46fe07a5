#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cpu/designs/cpuid.hpp"
#include "runtime/cpu/source/source.hpp"
#include "runtime/cpu/words.hpp"
#include "zonetrace/text.hpp"

namespace zonetrace::cpu {

/// Reads facts from files, and keeps the first reason for which each was lost. A missing file is
/// no reason yet, since another may give the same fact; an unreadable or garbled one is.
class FactReader {
 public:
  explicit FactReader(Source& source) : source_(source) {}

  Source& source() { return source_; }

  /// The bytes and the text last until the next read.
  std::optional<std::string_view> bytes(std::string_view fact, const std::string& path) {
    const FileContent content = source_.read(path);
    last_was_missing_ = content.missing();
    if (content) return content.bytes;
    if (!content.missing()) note(fact, describe_failure(path, content.error));
    return std::nullopt;
  }

  /// Trimmed, and never empty.
  std::optional<std::string_view> text(std::string_view fact, const std::string& path) {
    auto content = bytes(fact, path);
    if (!content) return std::nullopt;
    if (content->starts_with(byte_order_mark)) content->remove_prefix(byte_order_mark.size());
    if (const std::string_view trimmed = trim(*content); !trimmed.empty()) return trimmed;
    note(fact, "/" + path + " is empty");
    return std::nullopt;
  }

  /// `parse` gives an optional, which is empty if the text is garbled.
  template <class Parse>
  auto parsed(std::string_view fact, const std::string& path, Parse parse) {
    const auto content = text(fact, path);
    auto value = content ? parse(*content) : std::nullopt;
    if (content && !value) note_garbled(fact, path, *content);
    return value;
  }

  std::optional<std::int64_t> number(std::string_view fact, const std::string& path, std::int64_t least,
                                     std::int64_t most) {
    return parsed(fact, path, [&](std::string_view digits) { return parse_integer(digits, least, most); });
  }

  /// Never an empty list.
  std::optional<CpuList> cpus(std::string_view fact, const std::string& path) {
    return parsed(fact, path, parse_cpu_list);
  }

  std::optional<CpuidLeaves> leaves(std::string_view fact, const std::string& path) {
    const auto content = bytes(fact, path);
    auto answers = content ? CpuidLeaves::from_bytes(*content) : std::nullopt;
    if (content && !answers) note_garbled(fact, path, *content);
    return answers;
  }

  /// Whether the last file asked for was not there at all.
  bool last_was_missing() const { return last_was_missing_; }

  void note(std::string_view fact, std::string reason) {
    if (std::none_of(gaps_.begin(), gaps_.end(), [&](const Gap& gap) { return gap.fact == fact; }))
      gaps_.push_back({std::string(fact), std::move(reason)});
  }

  void note_garbled(std::string_view fact, const std::string& path, std::string_view content) {
    constexpr std::size_t shown = 24;
    note(fact, "/" + path + " makes no sense: '" + text::printable(content.substr(0, shown)) +
                   (content.size() > shown ? "...'" : "'"));
  }

  std::vector<Gap> take_gaps() { return std::move(gaps_); }

 private:
  Source& source_;
  std::vector<Gap> gaps_;
  bool last_was_missing_ = false;
};

}  // namespace zonetrace::cpu
