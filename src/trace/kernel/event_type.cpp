#include "trace/kernel/event_type.hpp"

#include <algorithm>
#include <deque>

#include "trace/model/words.hpp"

namespace zonetrace::trace::kernel {
namespace {

EventField parse_field(std::string_view label, std::string_view braced) {
  constexpr std::string_view types[] = {"int",    "uint",  "hex",         "cpu",    "str",
                                        "",       "dev",   "hex_list",    "symbol", "task_state",
                                        "letter", "phase", "marker_value"};
  EventField field;
  field.has_0x = skip_suffix(label, "0x");
  field.label = label;
  if (skip_suffix(label, "=")) field.key = label.substr(label.find_last_of(" [") + 1);
  field.name = contains(braced, "=") ? take_until(braced, '=') : field.key;
  std::string_view numbers = take_until(braced, ':');
  for (std::uint32_t& number : field.numbers)
    number = to_integer<std::uint32_t>(take_until(numbers, '|')).value_or(0);
  field.optional = skip_suffix(braced, "?");
  const auto* type = std::ranges::find(types, braced);
  field.type = type == std::end(types) ? FieldType::named : static_cast<FieldType>(type - std::begin(types));
  while (field.type == FieldType::named && !braced.empty())
    field.value_names.push_back(take_until(braced, ','));
  return field;
}

/// A counter's name, or with a wildcard what stands around it.
struct CounterPattern {
  const EventType* type;
  bool has_wildcard;
  std::string_view start;
  std::string_view end;
};

struct Registry {
  const EventType undeclared{Declaration{}};
  std::deque<EventType> types;
  FlatMap<std::string_view> by_name;
  FlatMap<std::uint32_t> by_number;
  std::vector<const EventType*> with_meaning{&undeclared};
  std::vector<CounterPattern> counters;

  Registry() {
    for (const auto subject : {binder_events, gpu_events, irq_events, marker_events, memory_events,
                               power_events, sched_events, other_events}) {
      for (const Declaration& declaration : subject()) types.emplace_back(declaration);
    }
    // Backwards, so that the first of a name or a number is the one that is found.
    for (auto row = static_cast<std::uint32_t>(types.size()); row-- > 0;) {
      EventType& type = types[row];
      if (const std::uint32_t later = by_name.put(type.name, row); later != none)
        type.namesake = &types[later];
      if (type.number != 0) by_number.put(type.number, row);
      if (!type.has_meaning()) continue;
      type.index = with_meaning.size();
      with_meaning.push_back(&type);
      for (std::string_view list = type.counters; !list.empty();) {
        std::string_view rest = take_until(list, '|');
        counters.push_back({&type, contains(rest, "*"), take_until(rest, '*'), rest});
      }
    }
  }
};

const Registry& registry() {
  static const Registry all;
  return all;
}

}  // namespace

Value EventField::value_of(std::int64_t number) const {
  constexpr std::string_view capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (type == FieldType::phase && number < 2) return {number, number != 0 ? "B" : "E"};
  if (type == FieldType::phase || type == FieldType::letter)
    return {number,
            number >= 'A' && number <= 'Z' ? capitals.substr(static_cast<std::size_t>(number - 'A'), 1) : ""};
  const auto row = static_cast<std::size_t>(value_names.size() == 2 && number != 0 ? 1 : number);
  return row < value_names.size() ? Value{number, value_names[row]} : Value{number};
}

EventType::EventType(const Declaration& declaration) : Declaration(declaration), tail(format) {
  if (contains(name, "/")) group = take_until(name, '/');
  fields.reserve(static_cast<std::size_t>(std::ranges::count(format, '{')));
  while (tail.find('{') != npos) {
    const std::string_view label = take_until(tail, '{');
    fields.push_back(parse_field(label, take_until(tail, '}')));
  }
}

std::size_t EventType::find(std::string_view key_or_name) const {
  const auto is_it = [&](const EventField& field) { return field.is_called(key_or_name); };
  return static_cast<std::size_t>(std::ranges::find_if(fields, is_it) - fields.begin());
}

const EventType& type_named(std::string_view name, std::string_view group) {
  // A kernel that hides its symbols prints the marker function's address.
  const std::uint32_t row = registry().by_name.find(name.starts_with("0x") ? "tracing_mark_write" : name);
  if (row == none) return undeclared();
  const EventType& first = registry().types[row];
  for (const EventType* type = &first; type != nullptr && !group.empty(); type = type->namesake) {
    if (type->group == group) return *type;
  }
  return first;
}

const EventType& type_numbered(std::uint32_t number) {
  const std::uint32_t row = registry().by_number.find(number);
  return row == none ? undeclared() : registry().types[row];
}

const EventType& undeclared() { return registry().undeclared; }

std::span<const EventType* const> types_with_meaning() { return registry().with_meaning; }

const EventType& giver_of_counter(std::string_view name, bool of_process) {
  for (const auto& [type, has_wildcard, start, end] : registry().counters) {
    if (of_process && !type->counts_for_process) continue;
    if (has_wildcard ? name.starts_with(start) && name.ends_with(end) : name == start) return *type;
  }
  return undeclared();
}

}  // namespace zonetrace::trace::kernel
