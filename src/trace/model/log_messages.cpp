#include "trace/model/log_messages.hpp"

#include <string>

#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

std::optional<ProcessNotice> notice_of(std::string_view pid, std::string_view name, bool starts = false) {
  const auto id = to_integer<std::int32_t>(pid);
  if (!id || *id <= 0 || name.empty() || contains(name, " ")) return std::nullopt;
  return ProcessNotice{*id, name, starts};
}

/// As in frameworks/base's am/EventLogTags.logtags.
std::optional<ProcessNotice> notice_in_event(std::string_view tag, std::string_view message) {
  if (tag == "am_proc_start") {
    const auto values = event_values(message, {"User", "PID", "UID", "Process Name", "Type"});
    return notice_of(values[1], values[3], true);
  }
  if (tag == "am_pss") {
    const auto values = event_values(message, {"Pid", "UID", "Process Name", "Pss"});
    return notice_of(values[0], values[2]);
  }
  const auto values = tag == "am_anr" ? event_values(message, {"User", "pid", "Package Name", "Flags"})
                                      : event_values(message, {"User", "PID", "Process Name", "OomAdj"});
  return notice_of(values[1], values[2]);
}

std::optional<ProcessNotice> notice_of_activity_manager(std::string_view message) {
  // Process NAME (pid PID) has died
  if (skip_prefix(message, "Process ")) {
    const std::string_view name = take_word(message);
    return skip_prefix(message, "(pid ") ? notice_of(take_until(message, ')'), name) : std::nullopt;
  }
  const bool starts = skip_prefix(message, "Start proc ");
  if (!starts && !skip_prefix(message, "Killing ")) return std::nullopt;
  // PID:NAME/USER, or up to Android 5.0, NAME for activity COMPONENT: pid=PID
  std::string_view process = take_word(message);
  if (const std::size_t at = message.find(": pid="); starts && at != npos && !contains(process, "/")) {
    message.remove_prefix(at + 6);
    return notice_of(take_word(message), process, true);
  }
  const std::string_view pid = take_until(process, ':');
  return notice_of(pid, take_until(process, '/'), starts);
}

}  // namespace

std::vector<std::string_view> event_values(std::string_view message,
                                           std::initializer_list<std::string_view> names) {
  std::vector<std::string_view> values;
  if (skip_prefix(message, "[")) {
    skip_suffix(message, "]");
    while (values.size() + 1 < names.size()) values.push_back(take_until(message, ','));
  } else if (skip_prefix(message, std::string(*names.begin()) + '=')) {
    for (const auto* name = names.begin() + 1; name != names.end(); ++name) {
      const std::string label = ' ' + std::string(*name) + '=';
      const std::size_t at = message.find(label);
      if (at == npos) break;
      values.push_back(message.substr(0, at));
      message.remove_prefix(at + label.size());
    }
  } else {
    message = {};
  }
  values.push_back(message);
  values.resize(names.size());
  return values;
}

bool may_name_a_process(std::string_view tag) {
  constexpr std::string_view tags[] = {"ActivityManager", "am_proc_start",  "am_proc_bound", "am_proc_died",
                                       "am_kill",         "am_pss",         "am_anr",        "AndroidRuntime",
                                       "DEBUG",           "lowmemorykiller"};
  return std::ranges::count(tags, tag) != 0;
}

std::optional<ProcessNotice> read_process_notice(std::string_view tag, std::string_view message) {
  if (!may_name_a_process(tag)) return std::nullopt;
  // RuntimeInit: Process: NAME, PID: PID
  if (tag == "AndroidRuntime") {
    const auto pid = skip_prefix(message, "Process: ") ? take_after_last(message, ", PID: ") : std::nullopt;
    return pid ? notice_of(*pid, message) : std::nullopt;
  }
  // debuggerd: pid: PID, tid: TID, name: THREAD  >>> NAME <<<
  if (tag == "DEBUG") {
    if (!skip_prefix(message, "pid: ") || !skip_suffix(message, " <<<")) return std::nullopt;
    const std::string_view name = take_after_last(message, ">>> ").value_or("");
    return notice_of(take_until(message, ','), name);
  }
  // lmkd: Kill 'NAME' (PID), uid
  if (tag == "lowmemorykiller") {
    if (!skip_prefix(message, "Kill '")) return std::nullopt;
    const std::string_view name = take_until(message, '\'');
    return skip_prefix(message, " (") ? notice_of(take_until(message, ')'), name) : std::nullopt;
  }
  auto notice =
      tag == "ActivityManager" ? notice_of_activity_manager(message) : notice_in_event(tag, message);
  if (notice) notice->from_system_server = true;
  return notice;
}

}  // namespace zonetrace::trace
