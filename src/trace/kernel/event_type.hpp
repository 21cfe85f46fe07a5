#pragma once

#include <array>

#include "trace/kernel/declaration.hpp"

// The declarations, as readers and writers look them up. All of this is safe from any thread.
namespace zonetrace::trace::kernel {

/// Spelt in a format as here, but for `int` and `uint`.
enum class FieldType : std::uint8_t {
  signed_int,
  unsigned_int,
  hex,
  /// As 003.
  cpu,
  str,
  /// A list of names. Of two, the second stands for every number but 0.
  named,
  /// MAJOR,MINOR. Its number is the one that user space has.
  dev,
  hex_list,
  symbol,
  task_state,
  /// A marker's letter. In a `phase`, 1 and 0 stand for B and E.
  letter,
  phase,
  /// Left out of a marker whose name it would seem to be part of.
  marker_value,
};

struct EventField {
  /// The text since the last field, and whether `0x` follows that.
  std::string_view label;
  bool has_0x = false;
  /// What text calls it, and what the kernel's record does. Either may be empty.
  std::string_view key;
  std::string_view name;
  /// In Perfetto's message; 0 for none.
  std::array<std::uint32_t, 2> numbers = {};
  FieldType type = FieldType::str;
  std::vector<std::string_view> value_names;
  bool optional = false;

  bool is_integer() const { return type <= FieldType::cpu; }
  bool is_called(std::string_view word) const { return !word.empty() && (word == key || word == name); }
  /// With its name, if the declaration has one for it.
  Value value_of(std::int64_t number) const;
};

/// A declaration, with its format taken apart. `name` has no group here.
struct EventType : Declaration {
  explicit EventType(const Declaration& declaration);

  std::string_view group;
  std::vector<EventField> fields;
  /// The text after the last field.
  std::string_view tail;
  /// The next type of the same name.
  const EventType* namesake = nullptr;
  /// Counts the types that have a meaning, from 1. 0 for the others.
  std::size_t index = 0;

  bool has_meaning() const { return meaning != nullptr || role != Role::other; }
  bool is_text() const { return role >= Role::marker; }
  bool wakes() const { return role == Role::waking || role == Role::wakeup; }
  bool is_scheduling() const { return role == Role::sched_switch || wakes() || role == Role::task; }
  /// The position of the first field that is called so, or the number of fields.
  std::size_t find(std::string_view key_or_name) const;
};

/// The one of that group, or else the first of that name, or else undeclared().
const EventType& type_named(std::string_view name, std::string_view group = {});
const EventType& type_numbered(std::uint32_t number);
/// It has no name, field or meaning.
const EventType& undeclared();
/// By their `index`.
std::span<const EventType* const> types_with_meaning();

/// The event that gives counters of this name, or undeclared(). The name of a CPU's or a device's counter is
/// not taken for the kernel's in a process, since an app may call its own "Battery Temperature".
const EventType& giver_of_counter(std::string_view counter_name, bool of_process);

}  // namespace zonetrace::trace::kernel
