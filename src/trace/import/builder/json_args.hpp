#pragma once

#include <string>
#include <vector>

#include "trace/model/flat_map.hpp"

namespace zonetrace::trace {

struct JsonMember {
  std::string_view key;
  /// With the key.
  std::string_view text;
};

inline void append_members(std::vector<JsonMember>& members, std::string_view object) {
  std::size_t start = 1;
  std::size_t colon = 0;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 1; at < object.size(); ++at) {
    const char c = object[at];
    if (in_string || c == '"') {
      at += c == '\\' ? 1 : 0;
      in_string = in_string != (c == '"');
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (depth > 0) {
      depth -= c == '}' || c == ']' ? 1 : 0;
    } else if (c == ':') {
      colon = at;
    } else if ((c == ',' || c == '}') && colon > start) {
      members.push_back({object.substr(start, colon - start), object.substr(start, at - start)});
      start = at + 1;
    }
  }
}

/// The members of two valid JSON objects as one. Where both have a key, the later value stands.
inline std::string merge_json_objects(std::string_view earlier, std::string_view later) {
  std::vector<JsonMember> members;
  append_members(members, earlier);
  append_members(members, later);
  FlatMap<std::string_view> last_with_key;
  for (std::uint32_t i = 0; i < members.size(); ++i) last_with_key.put(members[i].key, i);
  std::string merged = "{";
  for (const JsonMember& member : members) {
    const std::uint32_t last = last_with_key.take(member.key);
    if (last != none) merged.append(merged.size() > 1 ? "," : "").append(members[last].text);
  }
  return merged += '}';
}

}  // namespace zonetrace::trace
