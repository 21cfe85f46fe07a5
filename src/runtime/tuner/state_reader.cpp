#include <algorithm>
#include <climits>
#include <cmath>
#include <span>

#include "runtime/text/escape.hpp"
#include "runtime/text/json_value.hpp"
#include "runtime/tuner/state_fields.hpp"
#include "runtime/tuner/state_file.hpp"

namespace zonetrace::tuning {
namespace {

using text::JsonValue;

/// Far above any real cost or weight, and low enough that sums and squares stay finite.
constexpr double largest_saved_number = 1e150;

bool is_whole(const JsonValue& value, double least, double most) {
  return value.type == JsonValue::Type::number && value.number >= least && value.number <= most &&
         value.number == std::floor(value.number);
}

/// Reads the members of one object. A missing one is 0, false or empty, and an unknown one is passed over.
struct StateReader {
  const JsonValue& object;
  /// The first thing that was wrong.
  std::string& problem;

  void refuse(std::string why) const {
    if (problem.empty()) problem = std::move(why);
  }
  void refuse_member(std::string_view key) const { refuse("\"" + std::string(key) + "\" has a wrong value"); }
  const JsonValue* member(std::string_view key, JsonValue::Type type) const {
    const JsonValue* value = object.find(key);
    if (value == nullptr || value->type == type) return value;
    refuse_member(key);
    return nullptr;
  }

  void operator()(std::string_view key, std::string& words) const {
    if (const JsonValue* value = member(key, JsonValue::Type::string)) words = text::printable(value->text);
  }
  void operator()(std::string_view key, bool& flag) const {
    if (const JsonValue* value = member(key, JsonValue::Type::boolean)) flag = value->number != 0;
  }
  void operator()(std::string_view key, Signed<double> target) const {
    if (const JsonValue* value = member(key, JsonValue::Type::number)) target.number = value->number;
    if (std::abs(target.number) > largest_saved_number) refuse_member(key);
  }
  void operator()(std::string_view key, double& number) const {
    (*this)(key, Signed<double>{number});
    if (number < 0) refuse_member(key);
  }
  void operator()(std::string_view key, std::uint64_t& count) const {
    const JsonValue* value = object.find(key);
    if (value == nullptr) return;
    if (!is_whole(*value, 0, 0x1p62)) return refuse_member(key);
    // Saving rounds a larger count, perhaps up past what is accepted here.
    count = static_cast<std::uint64_t>(std::min(value->number, 0x1p53));
  }

  std::span<const JsonValue> list(std::string_view key, JsonValue::Type type) const {
    const JsonValue* value = member(key, JsonValue::Type::array);
    if (value == nullptr) return {};
    const auto& items = value->items;
    if (std::all_of(items.begin(), items.end(), [&](const JsonValue& item) { return item.type == type; })) {
      return items;
    }
    refuse_member(key);
    return {};
  }
  void objects(std::string_view key, auto read_members) const {
    for (const JsonValue& item : list(key, JsonValue::Type::object)) {
      if (problem.empty()) read_members(StateReader{item, problem});
    }
  }
  void strings(std::string_view key, std::vector<std::string>& items) const {
    for (const JsonValue& item : list(key, JsonValue::Type::string))
      items.push_back(text::printable(item.text));
  }
  Point point(std::string_view key, const Space& space) const {
    std::string label;
    (*this)(key, label);
    const Result<Point> found = space.find(label);
    if (!found) refuse("\"" + std::string(key) + "\": " + found.error().message);
    return found ? *found : 0;
  }
};

void read_space(const StateReader& read, Space& space) {
  std::string kind;
  read("kind", kind);
  const auto named = std::find(kind_names.begin(), kind_names.end(), kind);
  if (named == kind_names.end()) return read.refuse_member("kind");
  space.kind = static_cast<Kind>(named - kind_names.begin());
  if (space.kind == Kind::choice) {
    read.strings("options", space.options);
  } else {
    read.objects("ranges", [&](const StateReader& members) {
      Range& range = space.ranges.emplace_back("", std::vector<int>{});
      members("name", range.name);
      for (const JsonValue& value : members.list("values", JsonValue::Type::number)) {
        if (!is_whole(value, INT_MIN, INT_MAX)) return members.refuse_member("values");
        range.values.push_back(static_cast<int>(value.number));
      }
    });
  }
  if (const Result<void> checked = space.check(); !checked) return read.refuse(checked.error().message);
  const Places start = space.places_of(read.point("start", space));
  for (std::size_t i = 0; i < space.ranges.size(); ++i)
    space.ranges[i].start = space.ranges[i].values[start[i]];
}

void read_context(const StateReader& read, const Space& space, ContextState& context) {
  for_fields_of_context(context, read);
  if (context.name.size_bits > 64) read.refuse_member("size_bits");
  if (context.name.core_class > 3) read.refuse_member("core_class");
  context.best = read.point("best", space);
  read.objects("options", [&](const StateReader& members) {
    OptionState& option = context.options.emplace_back(OptionState{members.point("option", space)});
    for_fields_of_option(option, members);
    if (option.noise > 1000) members.refuse_member("noise");
    if (option.spikes > option.samples) members.refuse_member("spikes");
  });
}

void read_tuner(const StateReader& read, State& state) {
  for_fields_of_tuner(state, read);
  read_space(read, state.space);
  read.strings("notes", state.notes);
  read.objects("failed", [&](const StateReader& members) {
    members("reason", state.failures[members.point("option", state.space)]);
  });
  read.objects("contexts", [&](const StateReader& members) {
    read_context(members, state.space, state.contexts.emplace_back());
  });
}

}  // namespace

Result<std::vector<State>> read_states(std::string_view json) {
  if (json.size() > state_size_limit) return Error{"it is larger than 16 MiB, which is the limit"};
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
  StateReader{*root, problem}.objects(
      "tuners", [&](const StateReader& members) { read_tuner(members, states.emplace_back()); });
  if (problem.empty()) return states;
  return Error{"it is damaged: " + (states.empty() ? "" : "tuner '" + states.back().name + "': ") + problem};
}

}  // namespace zonetrace::tuning
