#include "trace/model/contention_marker.hpp"

#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// Removes `(FILE:LINE)` from the end. An optimiser may put anything in a file's name, brackets too.
void take_file_and_line(std::string_view& text, CodePlace& place) {
  std::string_view rest = text;
  if (!skip_suffix(rest, ")")) return;
  const auto line = to_integer<std::int32_t>(take_after_last(rest, ":").value_or(""));
  if (!line) return;
  const std::size_t after_types = rest.find(")(");
  const std::size_t bracket = after_types != npos ? after_types + 1 : rest.find('(');
  if (bracket == npos) return;
  if (rest.substr(bracket + 1) != "null") place.file = rest.substr(bracket + 1);
  // The runtime gives -1 or 0 where the code has no line numbers, and -2 for a native method.
  if (*line > 0) place.line = line;
  text = text.substr(0, bracket + 1);
}

/// `TYPE METHOD(TYPES)(FILE:LINE)`.
CodePlace parse_code_place(std::string_view text) {
  CodePlace place;
  take_file_and_line(text, place);
  const std::size_t bracket = text.find('(');
  if (bracket == npos) return place;
  text = text.substr(0, bracket);
  if (!text.starts_with('<')) text.remove_prefix(text.find(' ') + 1);
  if (text != "null") place.method = text;
  return place;
}

/// `NAME (ID) [at PLACE] waiters=N blocking from PLACE`, from Monitor::Lock and PrettyContentionInfo in
/// art/runtime/monitor.cc.
ContentionMarker parse_monitor_marker(std::string_view text) {
  ContentionMarker marker{.lock = monitor_lock};
  // A thread's name may hold numbers in brackets too.
  for (std::size_t at = text.find(" ("); at != npos; at = text.find(" (", at + 1)) {
    std::string_view rest = text.substr(at + 2);
    const auto id = take_integer<std::int32_t>(rest);
    if (!id || !skip_prefix(rest, ")")) continue;
    if (!rest.empty() && !rest.starts_with(" at ") && !rest.starts_with(" waiters=")) continue;
    marker.owner_name = text.substr(0, at);
    marker.owner_id = std::max(*id, 0);
    const std::size_t waiters_at = std::min(rest.find(" waiters="), rest.size());
    if (std::string_view place = rest.substr(0, waiters_at); skip_prefix(place, " at "))
      marker.owner = parse_code_place(place);
    rest.remove_prefix(waiters_at);
    if (skip_prefix(rest, " waiters=")) marker.waiters = take_integer<std::int32_t>(rest);
    if (skip_prefix(rest, " blocking from ")) marker.blocked = parse_code_place(rest);
    break;
  }
  return marker;
}

/// `NAME (owner tid: N)`, from ScopedContentionRecorder in art/runtime/base/mutex-inl.h. N is 0 if the lock
/// has just been freed, and 2^64 - 1 if readers hold it.
ContentionMarker parse_mutex_marker(std::string_view text) {
  std::string_view tail = take_after_last(text, " (owner tid: ").value_or("");
  const std::int32_t tid = take_integer<std::int32_t>(tail).value_or(0);
  return {.lock = text == "a monitor lock" ? monitor_lock : text,
          .owner_id = tail.starts_with(')') ? std::max(tid, 0) : 0,
          .owner_id_is_tid = true};
}

}  // namespace

std::string_view CodePlace::short_method() const {
  const std::size_t last_dot = method.rfind('.');
  return last_dot == npos || last_dot == 0 ? method : method.substr(method.rfind('.', last_dot - 1) + 1);
}

std::string CodePlace::in_words() const {
  std::string words(short_method());
  if (words.empty() || !line) return words;
  // In place of a file's name, shrunk code has a long id of its build.
  const bool names_source = file.ends_with(".java") || file.ends_with(".kt");
  return words.append("(").append(names_source ? file : "").append(":" + std::to_string(*line) + ")");
}

std::optional<ContentionMarker> parse_contention_marker(std::string_view name) {
  if (skip_prefix(name, "monitor contention with owner ")) return parse_monitor_marker(name);
  if (skip_prefix(name, "Lock contention on ")) return parse_mutex_marker(name);
  // Monitor::Lock up to Android 6.
  if (skip_prefix(name, "Contended on monitor with owner "))
    return ContentionMarker{.lock = monitor_lock, .owner_name = name};
  // bionic/libc/bionic/pthread_mutex.cpp.
  if (name == "Contending for pthread mutex") return ContentionMarker{.lock = "pthread mutex"};
  return std::nullopt;
}

}  // namespace zonetrace::trace
