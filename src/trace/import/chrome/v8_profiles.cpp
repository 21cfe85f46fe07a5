#include "trace/import/chrome/v8_profiles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <tuple>

#include "trace/import/chrome/chrome_trace.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::chrome {
namespace {

/// Arrays are taken apart here, because simdjson 3.0 reads past the end of a damaged one.
std::string_view items_of(std::string_view array) {
  skip_prefix(array, "[");
  skip_suffix(array, "]");
  return trim(array);
}

bool read_numbers(std::string_view array, int power, std::vector<std::int64_t>& numbers) {
  for (std::string_view rest = items_of(array); !rest.empty();) {
    const auto number = scaled_decimal(trim(take_until(rest, ',')), power);
    if (!number) return false;
    numbers.push_back(*number);
  }
  return true;
}

bool read_nodes(std::string_view array, JsonFields& parser, StringPool& strings,
                std::vector<ProfileNode>& nodes) {
  for (std::string_view rest = items_of(array); !rest.empty();) {
    if (!rest.starts_with('{')) return false;
    const Extent extent = extent_of(rest, false);
    if (extent.end != Extent::End::whole) return false;
    const std::vector<JsonField>* members = parser.read(rest.substr(0, extent.size));
    rest = trim_front(rest.substr(extent.size));
    if (skip_prefix(rest, ",")) rest = trim_front(rest);
    const auto id = scaled_decimal(member_of(members, "id"), 0);
    if (!id) return false;
    ProfileNode node{.id = *id, .parent = scaled_decimal(member_of(members, "parent"), 0)};
    std::string_view call_frame;
    for (const JsonField& member : *members) {
      if (member.key == "callFrame" && member.is_object()) call_frame = member.value;
      if (member.key == "children" && member.is_array() && !read_numbers(member.value, 0, node.children))
        return false;
    }
    members = parser.read(call_frame);
    if (members == nullptr) return false;
    const std::string_view function = member_of(members, "functionName");
    const std::string_view url = member_of(members, "url");
    if (function != "(root)") node.function = strings.intern(function.empty() ? "(anonymous)" : function);
    if (!url.empty()) node.script = strings.intern(url);
    nodes.push_back(std::move(node));
  }
  return true;
}

/// Takes the parts of one profile, in order, and says how many samples it added.
std::int64_t add_profile(std::span<const ProfilePart> parts, ChromeTrace& trace) {
  // Each node gets a key in the manner of `stackFrames`. The number differs between profiles that have
  // frames.
  FlatMap<std::int64_t> keys;
  const auto key_of = [&, number = trace.frame_count()](std::int64_t node) {
    StringId key = keys.find(node);
    if (key == none) keys.put(node, key = trace.strings().intern(fmt::format("V8 node {} {}", number, node)));
    return key;
  };
  FlatMap<std::int64_t> parents;
  for (const ProfilePart& part : parts) {
    for (const ProfileNode& node : part.nodes) {
      for (const std::int64_t child : node.children) parents.put(child, key_of(node.id));
      if (node.parent) parents.put(node.id, key_of(*node.parent));
    }
  }
  for (const ProfilePart& part : parts) {
    for (const ProfileNode& node : part.nodes) {
      if (node.function != none)
        trace.add_frame(key_of(node.id), parents.find(node.id), node.function, node.script);
    }
  }

  // Times are sums of deltas, so none is known after a delta that is missing.
  const ProfilePart& first = parts.front();
  EventBatch batch;
  Timestamp ts = *first.start;
  for (const ProfilePart& part : parts) {
    std::size_t i = 0;
    for (; i < std::min(part.samples.size(), part.deltas.size()); ++i) {
      if (std::abs(ts += part.deltas[i]) >= time_limit) break;
      batch.events.push_back({ts, first.pid, first.tid, app::Sample{key_of(part.samples[i])}});
    }
    if (i < std::max(part.samples.size(), part.deltas.size())) break;
  }
  trace.add(batch);
  return std::ssize(batch.events);
}

}  // namespace

bool decode_profile(std::string_view data, JsonFields& parser, StringPool& strings, ProfilePart& part) {
  std::string_view nodes;
  std::string_view samples;
  std::string_view deltas;
  // A chunk has its times beside `cpuProfile`, and a whole profile within it.
  for (int level = 0; level < 2 && !data.empty(); ++level) {
    const std::vector<JsonField>* members = parser.read(std::exchange(data, {}));
    if (members == nullptr) return false;
    for (const JsonField& member : *members) {
      if (member.key == "startTime") part.start = from_microseconds(member.value);
      if (member.key == "cpuProfile" && member.is_object()) data = member.value;
      if (!member.is_array()) continue;
      if (member.key == "nodes") nodes = member.value;
      if (member.key == "samples") samples = member.value;
      if (member.key == "timeDeltas") deltas = member.value;
    }
  }
  return read_nodes(nodes, parser, strings, part.nodes) && read_numbers(samples, 0, part.samples) &&
         read_numbers(deltas, 3, part.deltas);
}

std::int64_t add_profiles(std::vector<ProfilePart> parts, ChromeTrace& trace) {
  std::ranges::stable_sort(
      parts, {}, [](const ProfilePart& part) { return std::tuple(part.pid, part.id, part.ts, !part.start); });
  std::int64_t left_out = 0;
  for (const ProfilePart& part : parts) left_out += std::ssize(part.samples);
  for (auto first = parts.begin(); first != parts.end();) {
    const auto end = std::find_if(first + 1, parts.end(), [&](const ProfilePart& part) {
      return part.start || part.pid != first->pid || part.id != first->id;
    });
    if (first->start) left_out -= add_profile({first, end}, trace);
    first = end;
  }
  return left_out;
}

}  // namespace zonetrace::trace::chrome
