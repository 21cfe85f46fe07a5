#include "runtime/profiler/scheduler_text.hpp"

#include <algorithm>
#include <charconv>

namespace zonetrace::zones {
namespace {

std::optional<std::int64_t> take_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" :"), text.size()));
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || number < 0) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

}  // namespace

std::optional<std::int64_t> wait_in_schedstat(std::string_view text) {
  take_number(text);
  const std::optional<std::int64_t> wait = take_number(text);
  // A kernel that keeps no such counts prints "0 0 0". A running thread has had one time slice or more.
  return take_number(text).value_or(0) > 0 ? wait : std::nullopt;
}

std::optional<std::int64_t> migrations_in_sched(std::string_view text) {
  constexpr std::string_view label = "\nse.nr_migrations ";
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(at + label.size());
  return take_number(text);
}

}  // namespace zonetrace::zones
