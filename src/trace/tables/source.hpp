#pragma once

#include <functional>
#include <optional>
#include <string>
#include <type_traits>

#include "trace/model/model.hpp"
#include "zonetrace/table.hpp"

// Where in the model a column lies.
namespace zonetrace::trace {

struct Source {
  /// As its Meaning says; empty for free text.
  std::function<std::int64_t(const Model&, std::size_t row)> number;
  /// What users see. It is needed only where the Meaning cannot make that of the number.
  std::function<Cell(const Model&, std::size_t row, std::string& scratch)> cell;
  /// Only for a column that is stored. It is given the next row's number or free text.
  std::function<void(Model&, std::size_t row, const Cell&)> put;
};

inline Cell text_or_null(std::string_view text) { return text.empty() ? Cell() : Cell(text); }

template <class T>
std::int64_t number_of(const T& value) {
  if constexpr (std::is_same_v<T, Duration>) {
    return value.bits();
  } else if constexpr (std::is_same_v<T, std::uint32_t>) {
    return value == none ? -1 : std::int64_t{value};
  } else if constexpr (requires { value.has_value(); }) {
    return value ? number_of(*value) : -1;
  } else {
    return static_cast<std::int64_t>(value);
  }
}

template <class T>
T value_of(const Cell& cell) {
  if constexpr (std::is_same_v<T, Duration>) {
    return Duration::from_bits(std::get<std::int64_t>(cell));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return T(std::get<std::string_view>(cell));
  } else if constexpr (requires(T value) { value.has_value(); }) {
    const bool is_null = cell == Cell(std::int64_t{-1}) || cell == Cell(std::string_view());
    return is_null ? T() : T(value_of<typename T::value_type>(cell));
  } else {
    return static_cast<T>(std::get<std::int64_t>(cell));
  }
}

/// `get(model, row)` gives a number, or else text or a Cell.
template <class Get>
Source computed(Get get) {
  using T = std::remove_cvref_t<std::invoke_result_t<Get, const Model&, std::size_t>>;
  if constexpr (std::is_same_v<T, std::optional<std::string>>) {
    return {.cell = [get](const Model& m, std::size_t row, std::string&) {
      const T& text = get(m, row);
      return text ? Cell(std::string_view(*text)) : Cell();
    }};
  } else if constexpr (std::is_convertible_v<T, std::string_view> || std::is_same_v<T, Cell>) {
    return {.cell = [get](const Model& m, std::size_t row, std::string&) { return Cell(get(m, row)); }};
  } else {
    return {.number = [get](const Model& m, std::size_t row) { return number_of(get(m, row)); }};
  }
}

/// One of a group of columns, or one member of a list of rows.
template <class Group, class Owner, class T>
Source stored(Group Model::*group, T Owner::*member) {
  if constexpr (std::is_same_v<Group, Owner>) {
    Source source = computed([=](const Model& m, std::size_t row) { return (m.*group.*member)[row]; });
    source.put = [=](Model& m, std::size_t, const Cell& cell) {
      (m.*group.*member).push_back(value_of<typename T::value_type>(cell));
    };
    return source;
  } else {
    Source source = computed([=](const Model& m, std::size_t row) -> const T& {
      return (m.*group)[static_cast<RowId>(row)].*member;
    });
    source.put = [=](Model& m, std::size_t row, const Cell& cell) {
      if ((m.*group).size() == row) (m.*group).push_back({});
      (m.*group)[static_cast<RowId>(row)].*member = value_of<T>(cell);
    };
    return source;
  }
}

/// For a column that shares its place with others. `put(model, row, number)` stores it.
template <class Get, class Put>
Source stored(Get get, Put put) {
  Source source = computed(get);
  source.put = [put](Model& m, std::size_t row, const Cell& cell) {
    put(m, row, std::get<std::int64_t>(cell));
  };
  return source;
}

/// The same numbers, shown as `get(model, row)` gives them.
template <class Get>
Source shown_as(Source source, Get get) {
  source.cell = computed(get).cell;
  return source;
}

}  // namespace zonetrace::trace
