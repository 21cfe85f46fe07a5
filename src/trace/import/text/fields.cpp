#include "trace/import/text/fields.hpp"

#include "trace/import/text/sched_payloads.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

bool is_key_character(char c) {
  return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z') || c == '_' || c == '.';
}
bool separates_fields(char c) { return c == ' ' || c == '\t' || c == ',' || c == '['; }

/// Where the separator before the next `key=` stands, or the end.
std::size_t value_end(std::string_view text) {
  for (std::size_t equals = text.find('='); equals != npos; equals = text.find('=', equals + 1)) {
    std::size_t start = equals;
    while (start > 0 && is_key_character(text[start - 1])) --start;
    if (start == 0 || !separates_fields(text[start - 1])) continue;
    const bool arrow = text.substr(start).starts_with("==> ") || text.substr(start).starts_with("=> ");
    if (arrow || (start < equals && !is_digit(text[start]))) return start - 1;
  }
  return text.size();
}

std::optional<std::string_view> task_field(const std::optional<TaskFields>& task, std::string_view key) {
  if (!task) return std::nullopt;
  if (key == "comm") return task->name;
  const std::string_view value = key == "pid"          ? task->tid
                                 : key == "prio"       ? task->priority
                                 : key == "state"      ? task->state
                                 : key == "target_cpu" ? task->target_cpu
                                                       : "";
  return value.empty() ? std::nullopt : std::optional(value);
}

std::optional<std::string_view> scheduler_field(std::string_view event_name, std::string_view payload,
                                                std::string_view key) {
  if (event_name.starts_with("sched_wak")) return task_field(read_named_task(payload), key);
  if (event_name != "sched_switch") return std::nullopt;
  const auto change = read_switch(payload);
  if (change && skip_prefix(key, "prev_")) return task_field(change->prev, key);
  return change && skip_prefix(key, "next_") ? task_field(change->next, key) : std::nullopt;
}

}  // namespace

std::optional<std::string_view> find_field(std::string_view payload, std::string_view key) {
  for (std::size_t at = key.empty() ? npos : payload.find(key); at != npos; at = payload.find(key, at + 1)) {
    std::string_view value = payload.substr(at + key.size());
    if ((at > 0 && !separates_fields(payload[at - 1])) || !skip_prefix(value, "=")) continue;
    value = trim(value.substr(0, value_end(value)));
    skip_suffix(value, ",");
    if (at > 0 && payload[at - 1] == '[') skip_suffix(value, "]");
    return value;
  }
  return std::nullopt;
}

std::string softirq_name(std::uint64_t vector) {
  constexpr std::string_view names[] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                        "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
  return vector < std::size(names) ? std::string(names[vector]) : std::to_string(vector);
}

Cell event_argument(std::string_view event_name, std::string_view payload, std::string_view key) {
  auto value = scheduler_field(event_name, payload, key);
  if (!value) value = find_field(payload, key);
  if (!value) return {};
  if (const auto integer = to_integer<std::int64_t>(*value)) return *integer;
  return *value;
}

}  // namespace zonetrace::trace
