#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace zonetrace::trace {

/// The whole name, with `*` as a wildcard.
bool matches_wildcards(std::string_view parts, std::string_view name);

/// What a user typed to pick things by name or id.
class NamePattern {
 public:
  explicit NamePattern(std::string text);

  const std::string& text() const { return text_; }
  bool matches(std::string_view name) const;
  /// For a thread or process: digits alone are its id, and a long name matches what the kernel kept of it.
  bool matches_task(std::int32_t id, std::optional<std::string_view> name) const;

 private:
  std::string text_;
  bool is_id_;
  std::optional<std::int32_t> id_;
};

/// "; did you mean 'A' or 'B'?" for the nearest of `names`; empty if none is near.
std::string suggest_names(std::string_view typed, std::vector<std::string_view> names);

}  // namespace zonetrace::trace
