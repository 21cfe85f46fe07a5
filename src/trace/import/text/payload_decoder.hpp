#pragma once

#include <optional>
#include <string_view>

#include "trace/import/builder/event.hpp"
#include "trace/import/text/memo.hpp"
#include "trace/import/text/sched_payloads.hpp"

namespace zonetrace::trace {

struct Marker;

/// How an event's payload is read.
enum class Decoding : std::uint8_t {
  opaque,
  sched_switch,
  waking,
  wakeup,
  blocked_reason,
  new_task,
  fork,
  rename,
  exit,
  freed,
  marker,
  driver_marker,
  print,
  printk,
  cpu_frequency,
  cpu_idle,
  frequency_limits,
  clock_rate,
  gpu_frequency,
  irq_entry,
  irq_exit,
  softirq_entry,
  softirq_exit,
  work_start,
  work_end,
  binder_send,
  binder_receive,
  function_entry,
  function_exit,
};
inline constexpr std::size_t decoding_count = static_cast<std::size_t>(Decoding::function_exit) + 1;

Decoding decoding_of(std::string_view event_name);

/// With tid 0, the task column of a wake-up whose waker was not recorded. Only `convert` writes it.
inline constexpr std::string_view unrecorded_task = "<unrecorded>";

/// The function of a funcgraph_entry or _exit, as the kernel or Perfetto's reader prints it; or nothing.
std::string_view graphed_function(std::string_view payload);

/// False if nothing was decoded.
inline bool set_detail(Event& event, const std::optional<Event::Detail>& decoded) {
  if (decoded) event.detail = *decoded;
  return decoded.has_value();
}

/// Turns payloads into the builder's typed details. One for each thread; payloads lie in a padded buffer.
class PayloadDecoder {
 public:
  explicit PayloadDecoder(StringPool& strings);

  /// Sets `event.detail`. False, and no detail, if the payload lacks what its kind needs.
  bool decode(Decoding decoding, std::string_view payload, Event& event);

 private:
  /// Empty if the payload is malformed.
  using Decoded = std::optional<Event::Detail>;

  /// A tid of `no_id` stands for text that names no thread.
  struct Side {
    Task task{no_id, none};
    std::int16_t priority = 0;
    EndState end;
  };

  /// A name of `none` stands for text that is no such marker.
  struct MarkerName {
    std::int32_t pid = 0;
    StringId name = none;
  };

  bool decode_switch(std::string_view payload, Event& event);
  bool decode_wake(std::string_view payload, bool at_waker, Event& event);
  bool decode_marker(std::string_view payload, bool from_driver, Event& event);
  /// False for any form but the usual one.
  bool decode_counter_marker(std::string_view payload, Event& event);
  bool decode_binder_send(std::string_view payload, Event& event);
  Decoded other_marker(std::string_view payload);
  Decoded decode_seldom(Decoding decoding, std::string_view payload, std::int32_t own_tid);
  Decoded blocked_reason(std::string_view payload);
  Decoded task_event(Decoding decoding, std::string_view payload, std::int32_t own_tid);
  Decoded kernel_work(Decoding decoding, std::string_view payload);
  Decoded function_call(Decoding decoding, std::string_view payload);
  Decoded cpu_counter(Decoding decoding, std::string_view payload) const;
  Decoded clock_counter(Decoding decoding, std::string_view payload);

  Side side_of(const std::optional<TaskFields>& fields);
  StringId intern(std::string_view text);
  StringId name_of_marker(const Marker& marker);

  StringPool& strings_;
  const StringId cpufreq_;
  const StringId cpuidle_;
  const StringId unrecorded_;
  Memo<Side, 80> outgoing_;
  Memo<Side, 64> incoming_;
  Memo<Task, 64> woken_;
  Memo<StringId, 64> names_;
  Memo<MarkerName, 64> short_begins_;
  Memo<MarkerName, 128> long_begins_;
  Memo<MarkerName, 64> counter_names_;
  Memo<Decoded, 64> blocked_reasons_;
  Memo<Decoded, 48> clock_rates_;
  Memo<Decoded, 32> frequencies_;
  Memo<Decoded, 32> idle_states_;
  Memo<Decoded, 48> irq_entries_;
  Memo<Decoded, 32> softirq_entries_;
  Memo<Decoded, 96> work_starts_;
};

}  // namespace zonetrace::trace
