#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/result.hpp"

// JSON for the small files that the runtime library reads back; it can use no package for that.
namespace zonetrace::text {

struct JsonValue {
  enum class Type { null, boolean, number, string, array, object };

  /// Null if there is no such member.
  const JsonValue* find(std::string_view name) const;

  Type type = Type::null;
  /// A boolean is 0 or 1.
  double number = 0;
  std::string text;
  /// Set on the items of an object.
  std::string key;
  std::vector<JsonValue> items;
};

constexpr std::size_t json_depth_limit = 32;
constexpr std::size_t json_value_limit = 500'000;

/// Takes what RFC 8259 allows, after a byte order mark or none. An error names the line.
Result<JsonValue> parse_json(std::string_view json);

/// Nine significant digits, or all of a whole number, whatever the locale. `number` is finite.
void append_json_number(std::string& out, double number);

/// Begins a member of the object that `out` ends within. `key` needs no escapes.
inline void append_json_key(std::string& out, std::string_view key) {
  out.append(out.back() == '{' ? "\"" : ",\"").append(key).append("\":");
}

void append_json_list(std::string& out, std::string_view key, const auto& items, auto append_item) {
  append_json_key(out, key);
  out += '[';
  for (const auto& item : items) {
    if (out.back() != '[') out += ',';
    append_item(item);
  }
  out += ']';
}

}  // namespace zonetrace::text
