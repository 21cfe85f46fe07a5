#include "trace/import/text/log_prefix.hpp"

#include "trace/model/words.hpp"

namespace zonetrace::trace {

std::string_view without_kernel_log_prefix(std::string_view line) {
  std::string_view rest = line;
  if (rest.size() > 3 && rest[0] == '<' && is_digit(rest[1]) && rest[2] == '>') rest.remove_prefix(3);
  if (!skip_prefix(rest, "[") || !contains(rest, "]")) return line;
  const std::string_view time = trim(take_until(rest, ']'));
  if (time.empty() || !is_digit(time.back()) || time.find_first_of(".:") == npos) return line;
  if (rest.starts_with('[')) take_until(rest, ']');
  return rest;
}

}  // namespace zonetrace::trace
