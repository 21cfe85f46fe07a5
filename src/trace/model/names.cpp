#include "trace/model/names.hpp"

#include <algorithm>

#include "trace/model/contention_marker.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0;
}

/// A number that stands by itself is an id; one inside a word, as in `h264` or `hwuiTask0`, is not.
bool is_id(std::string_view word, char before) {
  const auto is_hex = [](char c) { return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); };
  if (word.starts_with("0x")) return word.size() > 2 && std::all_of(word.begin() + 2, word.end(), is_hex);
  // Java numbers its anonymous classes and lambdas, as in Outer$1, and each is other code.
  if (all_digits(word)) return before != '$';
  // Java prints an object as Class@hash, and Android a window or activity as Class{hash ...}.
  return (before == '@' || before == '{') && word.size() >= 5 && std::ranges::all_of(word, is_hex);
}

constexpr std::string_view monitor_wait_in = "monitor contention in ";

/// Who held the lock differs from wait to wait. The place that waited does not, and its line is no id.
std::string_view base_name_of_wait(std::string_view name, const ContentionMarker& wait,
                                   std::string& scratch) {
  if (wait.owner_id_is_tid) return name.substr(0, name.rfind(" (owner tid"));
  if (wait.lock != monitor_lock) return name;
  if (wait.blocked.method.empty()) return "monitor contention";
  return scratch.assign(monitor_wait_in).append(wait.blocked.in_words());
}

}  // namespace

bool is_cut_from(std::string_view kept, std::string_view full) {
  return kept.size() == kernel_name_size && full.size() > kept.size() &&
         (full.starts_with(kept) || full.ends_with(kept));
}

std::string_view base_name(std::string_view name, std::string& scratch) {
  if (const auto wait = parse_contention_marker(name)) return base_name_of_wait(name, *wait, scratch);
  if (std::none_of(name.begin(), name.end(), is_digit) || name.starts_with(monitor_wait_in)) return name;
  scratch.clear();
  bool has_word = false;
  std::size_t id_end = npos;
  for (std::size_t at = 0; at < name.size();) {
    std::size_t end = at;
    while (end < name.size() && is_word_character(name[end])) ++end;
    if (end == at) {
      scratch += name[at++];
      continue;
    }
    const std::string_view word = name.substr(at, end - at);
    const bool is_fraction = at > 0 && at == id_end + 1 && name[id_end] == '.' && is_digit(word[0]);
    if (is_fraction || is_id(word, at == 0 ? ' ' : name[at - 1])) {
      id_end = end;
      // What only introduced the id goes with it: its sign, its whole part's point, a space, # or @.
      if (scratch.ends_with('-') || scratch.ends_with('.')) scratch.pop_back();
      while (scratch.ends_with(' ') || scratch.ends_with('#') || scratch.ends_with('@')) scratch.pop_back();
    } else {
      scratch += word;
      has_word = true;
    }
    at = end;
  }
  return has_word ? trim(scratch) : name;
}

}  // namespace zonetrace::trace
