#include "trace/import/chrome/json_fields.hpp"

#include <simdjson.h>

#include <cerrno>

#include "runtime/text/escape.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::chrome {
namespace {

namespace json = simdjson::ondemand;

static_assert(JsonFields::padding >= simdjson::SIMDJSON_PADDING);

/// The key stands between the quote at `start` and the colon before `value`.
std::string_view raw_key(const char* start, const char* value) {
  while (*--value != '"') continue;
  return {start, static_cast<std::size_t>(value - start)};
}

JsonField field_of(json::field field, bool has_escapes) {
  const char* const key = field.key().raw();
  json::value value = field.value();
  const std::string_view token = trim_back(value.raw_json_token());
  JsonField read{raw_key(key, token.data()), token, token.starts_with('"')};
  if (has_escapes && contains(read.key, "\\")) read.key = field.unescaped_key();
  if (read.is_string) {
    read.value = token.substr(1, token.size() - 2);
    // Half a surrogate pair is an error to simdjson; such a string stays as it is written.
    std::string_view unescaped;
    if (has_escapes && contains(token, "\\") && value.get(unescaped) == simdjson::SUCCESS)
      read.value = unescaped;
  } else if (token.starts_with('{')) {
    read.value = trim_back(json::object(value).raw_json());
    read.value = read.value.substr(0, read.value.rfind('}') + 1);
  } else if (token.starts_with('[')) {
    read.value = json::array(value).raw_json();
    read.value = read.value.substr(0, read.value.rfind(']') + 1);
  }
  return read;
}

/// simdjson 3.0 does not check that it got its buffer for strings.
void make_room(json::parser& parser, std::size_t size) {
  errno = 0;
  if (parser.allocate(size) == simdjson::MEMALLOC || errno == ENOMEM) throw std::bad_alloc();
}

}  // namespace

struct JsonFields::Parser : json::parser {};

JsonFields::JsonFields() : parser_(std::make_unique<Parser>()) {}
JsonFields::~JsonFields() = default;

const std::vector<JsonField>* JsonFields::read(std::string_view object) {
  fields_.clear();
  if (object.empty()) return nullptr;
  try {
    if (object.size() > parser_->capacity()) make_room(*parser_, object.size());
    const bool has_escapes = object.find('\\') != npos;
    json::document document = parser_->iterate(object.data(), object.size(), object.size() + padding);
    for (json::field field : document.get_object()) fields_.push_back(field_of(field, has_escapes));
    return &fields_;
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    return nullptr;
  }
}

const std::vector<JsonField>* JsonFields::read_unchecked(std::string& object) {
  mask_stray_bytes(object);
  const std::size_t size = object.size();
  return read(std::string_view(object.append(padding, ' ')).substr(0, size));
}

std::string_view member_of(const std::vector<JsonField>* fields, std::string_view key) {
  if (fields == nullptr) return {};
  for (const JsonField& field : *fields) {
    if (field.key == key && !field.is_null()) return field.value;
  }
  return {};
}

void mask_stray_bytes(std::string& text) {
  if (simdjson::validate_utf8(text)) return;
  for (std::size_t at = 0; at < text.size();) {
    const text::Character c = text::first_character(std::string_view(text).substr(at));
    if (!c.valid) text[at] = '?';
    at += c.size;
  }
}

}  // namespace zonetrace::trace::chrome
