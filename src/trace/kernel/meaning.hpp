#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "trace/kernel/details.hpp"

// From an event's typed fields, which every format gives, to what it means to the builder.
namespace zonetrace::trace::kernel {

/// One field. A named number or a resolved symbol has both parts, and a missing field has neither.
struct Value {
  std::optional<std::int64_t> number;
  std::optional<std::string_view> text;
};

/// In the order of the event's format.
using Values = std::vector<Value>;

/// Empty if the event lacks what its kind needs.
using Meaning = std::optional<event::Detail>;

/// Interns names for one thread, which takes the pool's lock only for those that are new to it.
class Names {
 public:
  explicit Names(StringPool& strings) : strings_(strings) {}

  StringId operator()(std::string_view name) {
    StringId id = ids_.find(name);
    if (id == none) [[unlikely]] {
      id = strings_.intern(name);
      ids_.put(strings_.read_locked(id), id);
    }
    return id;
  }
  /// The kernel prints `<...>` for a name that it has not saved (kernel/trace, __trace_find_cmdline).
  StringId of_thread(std::string_view comm) { return comm.empty() || comm == "<...>" ? none : (*this)(comm); }

 private:
  StringPool& strings_;
  FlatMap<std::string_view> ids_;
};

// The types that a meaning's parameters may have, besides Value itself, std::string_view, any integer, and
// std::optional of any of these.
struct Unused {};
struct Tid {
  std::int32_t id = no_id;
};
/// `msleep+0x18/0x24`, without its module; or the address as `0x...`.
struct Symbol {
  std::string name;
};

/// False if the value is missing or does not fit.
inline bool convert(const Value&, Unused&) { return true; }
bool convert(const Value& value, Symbol& out);
inline bool convert(const Value& value, Value& out) {
  out = value;
  return value.number || value.text;
}
inline bool convert(const Value& value, std::string_view& out) {
  out = value.text.value_or("");
  return value.text.has_value();
}
template <std::integral Integer>
bool convert(const Value& value, Integer& out) {
  out = static_cast<Integer>(value.number.value_or(0));
  return value.number && std::in_range<Integer>(*value.number);
}
inline bool convert(const Value& value, Tid& out) { return convert(value, out.id) && out.id >= 0; }
template <class Field>
bool convert(const Value& value, std::optional<Field>& out) {
  if (Field field{}; convert(value, field)) out = field;
  return true;
}

template <class... Fields>
[[gnu::always_inline]] inline Meaning call_with(Meaning (*function)(Names&, Fields...), Names& names,
                                                const Values& values) {
  std::tuple<std::remove_cvref_t<Fields>...> fields;
  [[maybe_unused]] std::size_t next = 0;
  return std::apply(
      [&](auto&... field) {
        return (convert(values.at(next++), field) && ...) ? function(names, field...) : Meaning();
      },
      fields);
}

/// Calls `function(names, FIELD...)` with an event's first fields, each as the type of its parameter.
/// If one is missing or does not fit, the event is malformed.
template <auto function>
Meaning means(Names& names, const Values& values) {
  return call_with(function, names, values);
}

}  // namespace zonetrace::trace::kernel
