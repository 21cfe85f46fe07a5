#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "zonetrace/table.hpp"

// What the numbers of a column stand for. Text that repeats is a number too: a row of a pool, or of a list.
namespace zonetrace::trace {

/// What a column is to its row, and so what the filters and cuts do with it.
enum class Role : std::uint8_t {
  plain,
  /// The row's own number.
  key,
  /// When the row happened or began.
  start,
  /// For how long, as the bits of a Duration.
  length,
  /// The two ends of a life, which both belong to it.
  first_seen,
  last_seen,
  thread,
  process,
  cpu,
  /// NULL stands for every CPU.
  cpu_or_all,
  /// The row passes a filter if this slice does.
  slice,
  /// An earlier row of the same table.
  parent,
};

/// A Meaning can refer to these as it does to a table.
inline constexpr std::string_view string_pool = "string";
inline constexpr std::string_view event_name_pool = "event_name";

/// For Meaning::named_as. Such a name is also matched by its base name.
inline constexpr std::string_view slice_name = "slice";

struct Meaning {
  ColumnType type = ColumnType::integer;
  Unit unit = Unit::none;
  Role role = Role::plain;
  /// A number below `least` is NULL.
  std::int64_t least = 0;
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
  bool nullable = false;
  /// Never smaller than in the row before.
  bool ascends = false;
  /// The table or pool whose rows the numbers are. CPUs go by their own numbers.
  std::string_view refers_to;
  /// For an enum, its words; an empty one is NULL. Pages store the numbers, so new words go last.
  std::span<const std::string_view> words;
  /// If --name matches this column: what its values are called.
  std::string_view named_as;

  constexpr std::int64_t null() const { return least - 1; }
  constexpr bool is_pooled() const { return refers_to == string_pool || refers_to == event_name_pool; }
  /// Text that is no number.
  constexpr bool is_free_text() const { return type == ColumnType::text && !is_pooled() && words.empty(); }

  template <class T>
  constexpr Meaning with(T Meaning::*member, std::type_identity_t<T> value) const {
    Meaning changed = *this;
    changed.*member = value;
    return changed;
  }
  constexpr Meaning or_null() const { return with(&Meaning::nullable, true); }
  constexpr Meaning ascending() const { return with(&Meaning::ascends, true); }
  constexpr Meaning in_role(Role other) const { return with(&Meaning::role, other); }
  constexpr Meaning named(std::string_view what) const { return with(&Meaning::named_as, what); }
};

namespace as {

constexpr Meaning row_of(std::string_view table) { return {.refers_to = table}; }
constexpr Meaning one_of(std::span<const std::string_view> words) {
  return {.type = ColumnType::text, .most = std::ssize(words) - 1, .words = words};
}

inline constexpr Meaning key{.role = Role::key, .ascends = true};
inline constexpr Meaning integer{.least = std::numeric_limits<std::int64_t>::min() + 1};
inline constexpr Meaning count;
inline constexpr Meaning bytes{.unit = Unit::bytes};
inline constexpr Meaning flag{.most = 1};
/// Any 64 bits: an integer, or the bits of a double.
inline constexpr Meaning number{.type = ColumnType::number,
                                .least = std::numeric_limits<std::int64_t>::min()};

inline constexpr Meaning time{.unit = Unit::timestamp};
/// Rows are in its order.
inline constexpr Meaning start = time.in_role(Role::start).ascending();
inline constexpr Meaning duration{.unit = Unit::duration};
inline constexpr Meaning length = duration.in_role(Role::length).or_null();

inline constexpr Meaning thread = row_of("thread").in_role(Role::thread);
inline constexpr Meaning process = row_of("process").in_role(Role::process).or_null();
inline constexpr Meaning slice = row_of("slice").in_role(Role::slice);
inline constexpr Meaning parent{.role = Role::parent, .nullable = true};
/// Its number, which the table `cpu` need not have.
inline constexpr Meaning cpu{.role = Role::cpu, .most = 8191};
/// One that the table `cpu` has.
inline constexpr Meaning seen_cpu = cpu.with(&Meaning::refers_to, "cpu");
/// The kernel's ids. A negative tid stands for one that the trace does not give.
inline constexpr Meaning tid{.most = std::numeric_limits<std::int32_t>::max(), .nullable = true};
inline constexpr Meaning pid = tid.with(&Meaning::least, std::numeric_limits<std::int32_t>::min());

/// Text that repeats, such as a name, and so is kept once.
inline constexpr Meaning label{.type = ColumnType::text, .refers_to = string_pool};
inline constexpr Meaning text{.type = ColumnType::text};

}  // namespace as

}  // namespace zonetrace::trace
