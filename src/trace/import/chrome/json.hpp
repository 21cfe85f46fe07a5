#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/model/words.hpp"

// The syntax of JSON, as it is written and as printf spoils it.
namespace zonetrace::trace::chrome {

/// Both are simdjson's.
inline constexpr std::size_t json_nesting_limit = 1024;
inline constexpr std::size_t json_size_limit = std::size_t{4095} << 20;

struct Extent {
  enum class End { whole, not_yet, at_damage };
  End end = End::not_yet;
  std::size_t size = 0;
};

/// Where the object, array or string that `text` starts with ends, so that a file can be parsed in pieces.
/// With `finds_damage`, it stops at a line end within a string and before a member that has no key, either
/// of which shows that an event was left unfinished. Throws Failure past the nesting limit.
Extent extent_of(std::string_view text, bool finds_damage);

struct JsonField {
  std::string_view key;
  /// A string's characters, or any other value as it is written.
  std::string_view value;
  bool is_string = false;

  bool is_object() const { return !is_string && value.starts_with('{'); }
  bool is_array() const { return !is_string && value.starts_with('['); }
  bool is_null() const { return !is_string && value == "null"; }
};

/// Takes JSON objects apart, one level at a time.
class JsonFields {
 public:
  JsonFields();
  ~JsonFields();

  /// `object` is part of what padded() gave. Null if it is no valid object. Valid until the next call; an
  /// object's or array's text as long as `object`.
  const std::vector<JsonField>* read(std::string_view object);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
  std::vector<JsonField> fields_;
};

/// The value of a member, or nothing if it is missing or null. `fields` may be null.
std::string_view member_of(const std::vector<JsonField>* fields, std::string_view key);

/// Makes text fit for JsonFields, which reads past its end and refuses stray bytes. The kernel cuts names in
/// the middle of a character, and some writers pass that on.
std::string_view padded(std::string& json);

/// `text` follows a backslash.
bool starts_as_escape(std::string_view text);

/// Appends an object as valid JSON with no blanks, whatever printf made of it. `inf` and `nan` become null,
/// other bare words become strings, a stray backslash is kept as one, and a comma too many is dropped.
/// What is past repair becomes `{"unparsed":"TEXT"}`. The text is valid UTF-8.
void append_strict_json(std::string& out, std::string_view object);

/// Any two times, and so a time and a length, can be added.
inline constexpr std::int64_t time_limit = std::int64_t{1} << 61;

inline std::string_view take_digits(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && is_digit(text[size])) ++size;
  const std::string_view digits(text.data(), size);
  text.remove_prefix(size);
  return digits;
}

/// A decimal number times 10 to `power`, to the nearest integer. No double is involved, because one
/// cannot hold the nanoseconds of a time since 1970. Empty if it is no number or is past the limit.
std::optional<std::int64_t> scaled_decimal(std::string_view number, int power);

inline std::optional<std::int64_t> from_microseconds(std::string_view number) {
  return scaled_decimal(number, 3);
}

}  // namespace zonetrace::trace::chrome
