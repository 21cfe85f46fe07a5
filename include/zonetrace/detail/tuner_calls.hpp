#pragma once

// Not part of the public API: what the templates of tuner.hpp need.

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace zonetrace::tuning {
struct TunerImpl;
}

namespace zonetrace::detail {

inline constexpr std::size_t max_constants = 8;

/// Ties a cost to its decision.
struct Ticket {
  /// Which tuner, since which load or reset. 0 for a pick that teaches nothing.
  std::uint32_t issuer = 0;
  std::uint32_t context = 0;
  std::uint64_t serial = 0;
  double work = 1;
  /// What the meter needs to end the measurement; 0 if none began.
  std::uint64_t started = 0;
  std::uint16_t slot = 0;
  std::uint8_t core_class = 0;
  /// One of the first runs after a change of option.
  bool cold = false;
};

template <class First, class... Rest>
auto call_nth(std::size_t index, First& first, Rest&... rest)
    -> std::common_type_t<std::invoke_result_t<First&>, std::invoke_result_t<Rest&>...> {
  if constexpr (sizeof...(rest) > 0) {
    if (index > 0) return call_nth(index - 1, rest...);
  }
  return first();
}

/// Not a destructor's job: a run that throws has no cost to report.
template <class Work, class After>
decltype(auto) call_then(Work work, After after) {
  if constexpr (std::is_void_v<std::invoke_result_t<Work&>>) {
    work();
    after();
  } else {
    decltype(auto) result = work();
    after();
    return result;
  }
}

template <class Work, class... Ints>
constexpr std::size_t values_taken() {
  if constexpr (sizeof...(Ints) > max_constants) {
    static_assert(sizeof...(Ints) <= max_constants, "the function must take an int for each range");
    return 0;
  } else if constexpr (sizeof...(Ints) > 0 && std::is_invocable_v<Work&, Ints...>) {
    return sizeof...(Ints);
  } else {
    return values_taken<Work, Ints..., int>();
  }
}

template <class Work, std::size_t... places>
decltype(auto) call_with(Work& work, const std::array<int, max_constants>& values,
                         std::index_sequence<places...> /*which*/) {
  return work(int{values[places]}...);
}

template <class Work>
decltype(auto) call_with(Work& work, const std::array<int, max_constants>& values) {
  return call_with(work, values, std::make_index_sequence<values_taken<Work>()>());
}

}  // namespace zonetrace::detail
