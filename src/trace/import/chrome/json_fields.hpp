#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace zonetrace::trace::chrome {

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

}  // namespace zonetrace::trace::chrome
