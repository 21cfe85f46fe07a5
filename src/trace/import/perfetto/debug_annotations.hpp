#pragma once

#include <fmt/core.h>
#include <simdjson.h>

#include <cmath>
#include <string>

#include "runtime/text/escape.hpp"
#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/message.hpp"
#include "trace/import/perfetto/sequences.hpp"

namespace zonetrace::trace::perfetto {

/// Writes the arguments of one track event at a time as a JSON object.
class DebugAnnotations {
 public:
  explicit DebugAnnotations(const InternedMessages& interned) : interned_(interned) {}

  void start(std::uint32_t generation) {
    generation_ = generation;
    json_.assign(1, '{');
    too_large_ = false;
  }

  /// Takes any field of the event, and ignores those that are no arguments.
  void add(const Field& part) {
    namespace f = field::track_event;
    if (!has_room(0)) return;
    if (part.number == f::annotations) {
      add_member(part.bytes, 1);
    } else if (part.number == f::source_location) {
      add_source(part.bytes);
    } else if (part.number == f::source_location_iid) {
      add_source(interned_.message({generation_, field::interned_data::source_locations, part.value}));
    } else if (part.number == f::log_message) {
      add_key("message");
      const std::uint64_t iid = field_of(part.bytes, field::log_message::body_iid).value;
      text::append_json_string(json_, interned_.text({generation_, field::interned_data::log_bodies, iid}));
    }
  }

  /// Empty if there are none, or if they pass the limits of size and nesting.
  std::string_view finish() {
    json_ += '}';
    if (has_room(0)) return json_.size() > 2 ? std::string_view(json_) : std::string_view();
    ++oversized_;
    return {};
  }

  /// The events so far whose arguments passed those limits.
  std::int64_t oversized() const { return oversized_; }

 private:
  /// Writers of the arguments copy them as they are, so text that only claims to be JSON becomes a string.
  static void append_stated_json(std::string& out, std::string_view json) {
    thread_local simdjson::dom::parser parser(std::size_t{1} << PayloadRef::size_bits);
    const simdjson::error_code error = parser.parse(json.data(), json.size()).error();
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error == simdjson::SUCCESS) {
      out += json;
    } else {
      text::append_json_string(out, json);
    }
  }

  bool has_room(int depth) {
    constexpr int deepest = 64;
    too_large_ = too_large_ || depth > deepest || json_.size() >> PayloadRef::size_bits != 0;
    return !too_large_;
  }

  void begin_item() {
    if (json_.back() != '{' && json_.back() != '[') json_ += ',';
  }

  void add_key(std::string_view key) {
    begin_item();
    text::append_json_string(json_, key);
    json_ += ':';
  }

  void add_member(std::string_view annotation, int depth) {
    if (!has_room(depth)) return;
    const Field iid = field_of(annotation, field::annotation::name_iid);
    add_key(iid ? interned_.text({generation_, field::interned_data::annotation_names, iid.value})
                : field_of(annotation, field::annotation::name).bytes);
    add_value(annotation, depth);
  }

  void add_value(std::string_view annotation, int depth) {
    namespace f = field::annotation;
    if (!has_room(depth)) return;
    const Record<f::text_iid> value(annotation);
    if (value[f::dict_entries] || value[f::array_values]) {
      const bool is_object = static_cast<bool>(value[f::dict_entries]);
      json_ += is_object ? '{' : '[';
      for (const Field& part : Fields(annotation)) {
        if (is_object && part.number == f::dict_entries) add_member(part.bytes, depth + 1);
        if (is_object || part.number != f::array_values) continue;
        begin_item();
        add_value(part.bytes, depth + 1);
      }
      json_ += is_object ? '}' : ']';
    } else if (const Field& iid = value[f::text_iid]) {
      text::append_json_string(
          json_, interned_.text({generation_, field::interned_data::annotation_strings, iid.value}));
    } else if (value[f::unsigned_value]) {
      json_ += std::to_string(value[f::unsigned_value].value);
    } else if (value[f::pointer]) {
      json_ += fmt::format("\"{:#x}\"", value[f::pointer].value);
    } else if (value[f::json]) {
      append_stated_json(json_, value[f::json].bytes);
    } else if (value[f::nested_value]) {
      add_nested_value(value[f::nested_value].bytes, depth + 1);
    } else {
      add_scalar(value[f::text], value[f::signed_value], value[f::double_value], value[f::boolean]);
    }
  }

  /// The older form of a structured value, whose keys and values are two lists (debug_annotation.proto,
  /// NestedValue).
  void add_nested_value(std::string_view value, int depth) {
    namespace f = field::nested_value;
    constexpr std::uint64_t object = field::nested_type::dict;
    if (!has_room(depth)) return;
    const Record<f::text> nested(value);
    if (const std::uint64_t type = nested[f::type].value; type != field::nested_type::leaf) {
      json_ += type == object ? '{' : '[';
      Fields keys = Fields(value).begin();
      for (const Field& part : Fields(value)) {
        if (part.number != (type == object ? f::dict_values : f::array_values)) continue;
        if (type == object) {
          while (*keys && (*keys).number != f::dict_keys) ++keys;
          add_key((*keys).bytes);
          ++keys;
        } else {
          begin_item();
        }
        add_nested_value(part.bytes, depth + 1);
      }
      json_ += type == object ? '}' : ']';
    } else {
      add_scalar(nested[f::text], nested[f::signed_value], nested[f::double_value], nested[f::boolean]);
    }
  }

  /// The one that is there.
  void add_scalar(const Field& string, const Field& whole, const Field& real, const Field& boolean) {
    if (string) {
      text::append_json_string(json_, string.bytes);
    } else if (real && std::isfinite(real.real())) {
      json_ += fmt::format("{}", real.real());
    } else if (boolean) {
      json_ += boolean.value != 0 ? "true" : "false";
    } else {
      json_ += whole ? std::to_string(whole.int64()) : "null";
    }
  }

  void add_source(std::string_view location) {
    namespace f = field::source_location;
    const Record<f::line> source(location);
    for (const auto& [key, number] : {std::pair{"file", f::file}, {"function", f::function}}) {
      if (!source[number]) continue;
      add_key(key);
      text::append_json_string(json_, source[number].bytes);
    }
    if (!source[f::line]) return;
    add_key("line");
    json_ += std::to_string(source[f::line].value);
  }

  const InternedMessages& interned_;
  std::uint32_t generation_ = 0;
  std::string json_;
  bool too_large_ = false;
  std::int64_t oversized_ = 0;
};

}  // namespace zonetrace::trace::perfetto
