#include <algorithm>
#include <climits>
#include <cmath>
#include <span>

#include "runtime/text/escape.hpp"
#include "runtime/text/json_value.hpp"
#include "runtime/tuner/state_file.hpp"

namespace zonetrace::tuning {
namespace {

using text::JsonValue;

constexpr std::string_view state_format = "zonetrace-tuner";
constexpr int state_version = 1;
/// Far above any real cost or weight, and low enough that sums and squares stay finite.
constexpr double largest_number = 1e150;

// The members of the file, listed once for the writer and the reader. Numbers may have bounds.

void option_members(const auto& json, auto& option, const Space& space) {
  json.point("option", option.point, space);
  json("runs", option.runs);
  json("cost", option.cost, -largest_number);
  json("weight", option.weight);
  json("noise", option.noise, 0, 1000);
  json("samples", option.tail.samples);
  json("spikes", option.tail.spikes, 0, option.tail.samples);
  json("excess", option.tail.excess, -largest_number);
}

void context_members(const auto& json, auto& context, const Space& space) {
  json("key", context.name.key);
  json("size_bits", context.name.size_bits, 64);
  json("core_class", context.name.core_class, 3);
  json("overflow", context.name.overflow);
  json("runs", context.runs);
  json("switches", context.switches);
  json("shifts", context.shifts);
  json("explored", context.explored);
  json("offset", context.offset);
  json("over", context.over);
  json("margin", context.margin);
  json("power", context.power);
  json.point("best", context.best, space);
  json.objects("options", context.options, [&](auto item, auto& one) { option_members(item, one, space); });
}

void tuner_members(const auto& json, auto& state) {
  auto& space = state.space;
  json("kind", space.kind);
  json("name", state.name);
  json("device", state.device);
  json("tag", state.tag);
  json("cost", state.cost);
  json("measured", state.measured);
  json("per_unit", state.per_unit);
  json("limit", state.limit);
  if (space.kind == Kind::choice) {
    json("options", space.options);
  } else {
    json.objects("ranges", space.ranges, [](auto item, auto& range) {
      item("name", range.name);
      item("values", range.values);
    });
  }
  json.start("start", space);
  json.objects("failed", state.failures, [&](auto item, auto& failure) {
    item.point("option", failure.first, space);
    item("reason", failure.second);
  });
  json("notes", state.notes);
  json.objects("contexts", state.contexts, [&](auto item, auto& one) { context_members(item, one, space); });
}

/// Writes the members of one object, but for those that are 0, false or empty.
struct StateWriter {
  std::string& out;
  std::size_t depth = 0;

  void put(const std::string& words) const { text::append_json_string(out, words); }
  void put(bool /*set*/) const { out += "true"; }
  void put(auto number) const { text::append_json_number(out, static_cast<double>(number)); }
  void list(std::string_view key, const auto& items, auto put_item) const {
    if (!items.empty()) text::append_json_list(out, key, items, put_item);
  }

  template <class Value>
  void operator()(std::string_view key, const Value& value, auto... /*bounds*/) const {
    if (value == Value()) return;
    text::append_json_key(out, key);
    put(value);
  }
  template <class Item>
  void operator()(std::string_view key, const std::vector<Item>& items) const {
    list(key, items, [&](const Item& item) { put(item); });
  }
  void operator()(std::string_view key, Kind kind) const {
    (*this)(key, std::string(kind_names[static_cast<int>(kind)]));
  }
  void point(std::string_view key, Point point, const Space& space) const {
    (*this)(key, space.label(point));
  }
  void start(std::string_view key, const Space& space) const { point(key, space.start(), space); }
  /// Each on a line of its own.
  void objects(std::string_view key, const auto& items, auto members) const {
    list(key, items, [&](const auto& item) {
      out.append("\n").append(depth + 1, ' ').append("{");
      members(StateWriter{out, depth + 1}, item);
      out += '}';
    });
  }
};

bool is_whole(const JsonValue& value, double least, double most) {
  return value.type == JsonValue::Type::number && value.number >= least && value.number <= most &&
         value.number == std::floor(value.number);
}

/// Reads the members of one object. A missing one is 0, false or empty, and an unknown one is passed over.
struct StateReader {
  using Type = JsonValue::Type;

  const JsonValue& object;
  /// The first thing that was wrong.
  std::string& problem;

  bool require(bool right, std::string_view key) const {
    if (!right && problem.empty()) problem = "\"" + std::string(key) + "\" has a wrong value";
    return right;
  }
  const JsonValue& member(std::string_view key, Type type) const {
    static const auto* const blank = new JsonValue{Type::number};
    const JsonValue* value = object.find(key);
    return value != nullptr && require(value->type == type, key) ? *value : *blank;
  }
  std::span<const JsonValue> list(std::string_view key, Type type) const {
    const std::span items(member(key, Type::array).items);
    const auto fits = [&](const JsonValue& item) { return item.type == type; };
    return require(std::all_of(items.begin(), items.end(), fits), key) ? items : items.first(0);
  }

  void operator()(std::string_view key, std::string& words) const {
    words = text::printable(member(key, Type::string).text);
  }
  void operator()(std::string_view key, bool& flag) const { flag = member(key, Type::boolean).number != 0; }
  void operator()(std::string_view key, double& number, double least = 0,
                  double most = largest_number) const {
    number = member(key, Type::number).number;
    require(number >= least && number <= most, key);
  }
  void operator()(std::string_view key, std::uint64_t& count, double most = 0x1p62) const {
    const JsonValue& value = member(key, Type::number);
    // Saving rounds a larger count, perhaps up past what is accepted here.
    if (require(is_whole(value, 0, most), key))
      count = static_cast<std::uint64_t>(std::min(value.number, 0x1p53));
  }
  void operator()(std::string_view key, std::vector<std::string>& items) const {
    for (const JsonValue& item : list(key, Type::string)) items.push_back(text::printable(item.text));
  }
  void operator()(std::string_view key, std::vector<int>& items) const {
    for (const JsonValue& item : list(key, Type::number)) {
      if (require(is_whole(item, INT_MIN, INT_MAX), key)) items.push_back(static_cast<int>(item.number));
    }
  }
  void operator()(std::string_view key, Kind& kind) const {
    const auto named = std::find(kind_names.begin(), kind_names.end(), member(key, Type::string).text);
    if (require(named != kind_names.end(), key)) kind = static_cast<Kind>(named - kind_names.begin());
  }
  void point(std::string_view key, Point& point, const Space& space) const {
    const Result<Point> found = space.find(member(key, Type::string).text);
    if (found) point = *found;
    if (!found && problem.empty()) problem = "\"" + std::string(key) + "\": " + found.error().message;
  }
  /// Also checks the space, without which no label can be read.
  void start(std::string_view key, Space& space) const {
    if (problem.empty()) problem = space.problem();
    if (!problem.empty()) return;
    Point first = 0;
    point(key, first, space);
    for (int i = 0; i < space.rank(); ++i)
      space.ranges[i].start = space.ranges[i].values[space.places_of(first)[i]];
  }

  static auto& add_to(auto& items) { return items.emplace_back(); }
  static Range& add_to(std::vector<Range>& ranges) { return ranges.emplace_back("", std::vector<int>()); }
  void objects(std::string_view key, auto& items, auto members) const {
    for (const JsonValue& item : list(key, Type::object)) {
      if (problem.empty()) members(StateReader{item, problem}, add_to(items));
    }
  }
  void objects(std::string_view key, Failures& failures, auto members) const {
    std::vector<std::pair<Point, std::string>> listed;
    objects(key, listed, members);
    failures = {listed.begin(), listed.end()};
  }
};

}  // namespace

std::string write_states(const std::vector<State>& states) {
  std::string json = "{";
  const StateWriter write{json};
  write("format", std::string(state_format));
  write("version", state_version);
  write.objects("tuners", states, [](auto item, const State& state) { tuner_members(item, state); });
  return json + "}\n";
}

Result<std::vector<State>> read_states(std::string_view json) {
  if (json.size() > state_size_limit) return Error{too_large};
  if (json.empty()) return Error{"it is empty"};
  if (json.starts_with("\xff\xfe") || json.starts_with("\xfe\xff"))
    return Error{"it is UTF-16; save it as UTF-8"};
  const Result<JsonValue> root = text::parse_json(json);
  if (!root) return Error{"it is damaged, or no tuner's state: " + root.error().message};
  const JsonValue* format = root->find("format");
  if (format == nullptr || format->text != state_format) {
    return Error{"it is no tuner's state: its \"format\" is not \"" + std::string(state_format) + "\""};
  }
  const JsonValue* version = root->find("version");
  if (version == nullptr || !is_whole(*version, 1, INT_MAX))
    return Error{"it is damaged: it has no \"version\""};
  if (version->number > state_version) {
    return Error{
        "its " + std::string(state_format) + " version " + std::to_string(static_cast<int>(version->number)) +
            " is newer than this zonetrace reads (" + std::to_string(state_version) + "); upgrade zonetrace",
        ErrorKind::bad_argument};
  }

  std::vector<State> states;
  std::string problem;
  const StateReader read{*root, problem};
  read.objects("tuners", states, [](auto item, State& state) { tuner_members(item, state); });
  if (problem.empty()) return states;
  return Error{"it is damaged: " + (states.empty() ? "" : "tuner '" + states.back().name + "': ") + problem};
}

}  // namespace zonetrace::tuning
