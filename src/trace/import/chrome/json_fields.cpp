#include <simdjson.h>

#include <cerrno>

#include "runtime/text/escape.hpp"
#include "trace/import/chrome/json.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::chrome {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr std::size_t padding = simdjson::SIMDJSON_PADDING;

/// The key stands between the quote at `start` and the colon before `value`.
std::string_view raw_key(const char* start, const char* value) {
  while (*--value != '"') continue;
  return {start, static_cast<std::size_t>(value - start)};
}

JsonField field_of(ondemand::field field, bool has_escapes) {
  const char* const key = field.key().raw();
  ondemand::value value = field.value();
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
    read.value = trim_back(ondemand::object(value).raw_json());
    read.value = read.value.substr(0, read.value.rfind('}') + 1);
  } else if (token.starts_with('[')) {
    read.value = ondemand::array(value).raw_json();
    read.value = read.value.substr(0, read.value.rfind(']') + 1);
  }
  return read;
}

/// simdjson 3.0 does not check that it got its buffer for strings.
void make_room(ondemand::parser& parser, std::size_t size) {
  errno = 0;
  if (parser.allocate(size) == simdjson::MEMALLOC || errno == ENOMEM) throw std::bad_alloc();
}

}  // namespace

struct JsonFields::Parser : ondemand::parser {};

JsonFields::JsonFields() : parser_(std::make_unique<Parser>()) {}
JsonFields::~JsonFields() = default;

const std::vector<JsonField>* JsonFields::read(std::string_view object) {
  fields_.clear();
  if (object.empty()) return nullptr;
  try {
    if (object.size() > parser_->capacity()) make_room(*parser_, object.size());
    const bool has_escapes = object.find('\\') != npos;
    ondemand::document document = parser_->iterate(object.data(), object.size(), object.size() + padding);
    for (ondemand::field field : document.get_object()) fields_.push_back(field_of(field, has_escapes));
    return &fields_;
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    return nullptr;
  }
}

std::string_view member_of(const std::vector<JsonField>* fields, std::string_view key) {
  if (fields == nullptr) return {};
  for (const JsonField& field : *fields) {
    if (field.key == key && !field.is_null()) return field.value;
  }
  return {};
}

std::string_view padded(std::string& json) {
  const std::size_t size = json.size();
  for (std::size_t at = simdjson::validate_utf8(json) ? size : 0; at < size;) {
    const text::Character c = text::first_character(std::string_view(json).substr(at));
    if (!c.valid) json[at] = '?';
    at += c.size;
  }
  return std::string_view(json.append(padding, ' ')).substr(0, size);
}

}  // namespace zonetrace::trace::chrome
