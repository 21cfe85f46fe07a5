#include <simdjson.h>

#include "runtime/text/escape.hpp"
#include "trace/import/containers/containers.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

namespace json = simdjson::ondemand;

/// Names and clock syncs describe a recording; anything else is an event that this reader passes over.
std::int64_t count_timed_events(json::array events) {
  std::int64_t count = 0;
  for (auto event : events) {
    std::string_view phase;
    const auto error = event["ph"].get(phase);
    if (error == simdjson::TAPE_ERROR) throw simdjson::simdjson_error(error);
    if (error == simdjson::SUCCESS && phase != "M" && phase != "c") ++count;
  }
  return count;
}

std::string kernel_text_of(std::string& source, ContainerReport& report) {
  source.reserve(source.size() + simdjson::SIMDJSON_PADDING);
  json::parser parser;
  json::document document = parser.iterate(source);
  std::int64_t skipped = 0;
  std::string listing;
  std::string text;
  if (document.type() == json::json_type::array) {
    skipped = count_timed_events(document.get_array());
  } else {
    for (json::field field : document.get_object()) {
      const std::string_view key = field.unescaped_key();
      const json::json_type type = field.value().type();
      if (key == "traceEvents" && type == json::json_type::array)
        skipped += count_timed_events(field.value());
      if (type != json::json_type::string) continue;
      if (key == "systemTraceEvents") text = std::string_view(field.value());
      if (key == "androidProcessDump") listing = std::string_view(field.value());
    }
  }
  report.skipped_json_events += skipped;
  if (!listing.empty()) text.append("\n").append(listing);
  return text;
}

/// If the file stops inside the kernel text, closes it after its last whole line.
bool close_cut_text(std::string& source) {
  const std::size_t key = source.rfind("\"systemTraceEvents\"");
  const std::size_t line_end = source.rfind("\\n");
  if (key == npos || line_end == npos || line_end < key) return false;
  source.resize(line_end + 2);
  source += "\"}";
  return true;
}

/// The kernel cuts names in the middle of a character, and some writers pass that on.
void mask_stray_bytes(std::string& json) {
  if (simdjson::validate_utf8(json)) return;
  for (std::size_t at = 0; at < json.size();) {
    const text::Character c = text::first_character(std::string_view(json).substr(at));
    if (!c.valid) json[at] = '?';
    at += c.size;
  }
}

}  // namespace

std::string kernel_text_in_json(std::string json, ContainerReport& report) {
  mask_stray_bytes(json);
  // A prompt or a code fence may follow. A line of JSON itself would hold a quote or a bracket.
  if (const std::size_t end = json.find_last_of("\"}]"); end != npos && json[end] == '}') {
    if (json.find('\n', end) != npos) json.resize(end + 1);
  }
  for (bool repaired = false;; repaired = true) {
    try {
      return kernel_text_of(json, report);
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
      const bool cut = error.error() == simdjson::UNCLOSED_STRING || !trim_back(json).ends_with('}');
      if (repaired || !cut || !close_cut_text(json)) {
        throw Failure(std::string("it starts like JSON, but cannot be read as that: ") + error.what());
      }
      report.cut = "the JSON stops before its end";
    }
  }
}

}  // namespace zonetrace::trace
