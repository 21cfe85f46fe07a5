#pragma once

#include <optional>
#include <string_view>

#include "trace/import/builder/event.hpp"
#include "trace/import/text/memo.hpp"
#include "trace/kernel/event_type.hpp"
#include "trace/kernel/sched_text.hpp"

namespace zonetrace::trace {

/// With tid 0, the task column of a wake-up whose waker was not recorded. Only `convert` writes it.
inline constexpr std::string_view unrecorded_task = "<unrecorded>";

/// Remembers what the payloads of one type of event meant.
template <class Value, std::size_t usual = 32, std::size_t longest = 80>
class PayloadMemo {
 public:
  template <class Decode>
  [[gnu::always_inline]] const Value& get(std::string_view payload, Decode decode) {
    return payload.size() <= usual ? short_.get(payload, decode) : long_.get(payload, decode);
  }

 private:
  Memo<Value, usual> short_;
  Memo<Value, longest> long_;
};

/// Turns payloads into the builder's details: by their declarations, or for the events that make up most of a
/// trace, by a tuned path. One for each thread; payloads lie in a padded buffer.
class PayloadDecoder {
 public:
  explicit PayloadDecoder(StringPool& strings);

  /// Sets `event.detail`. False, and no detail, if the payload lacks what its kind needs.
  bool decode(const kernel::EventType& type, std::string_view payload, Event& event);
  /// Likewise for a payload that lies anywhere.
  bool decode_unpadded(const kernel::EventType& type, std::string_view payload, Event& event);
  bool decode_marker(std::string_view payload, bool from_driver, Event& event);

 private:
  /// A tid of `no_id` stands for text that names no thread.
  struct Side {
    Task task{no_id, none};
    std::int16_t priority = 0;
    kernel::EndState end;
  };

  /// A name of `none` stands for text that is no such marker.
  struct MarkerName {
    std::int32_t pid = 0;
    StringId name = none;
  };

  bool decode_switch(std::string_view payload, Event& event);
  bool decode_wake(std::string_view payload, bool at_waker, Event& event);
  /// False for any form but the usual one.
  bool decode_counter_marker(std::string_view payload, Event& event);
  bool decode_declared(const kernel::EventType& type, std::string_view payload, Event& event);
  Side side_of(const std::optional<kernel::TaskFields>& fields);

  kernel::Names names_;
  kernel::Values values_;
  std::string padded_;
  const StringId unrecorded_;
  Memo<Side, 80> outgoing_;
  Memo<Side, 64> incoming_;
  Memo<Task, 64> woken_;
  PayloadMemo<MarkerName, 64, 128> begins_;
  Memo<MarkerName, 64> counter_names_;
  /// By EventType::index.
  std::vector<PayloadMemo<kernel::Meaning>> meanings_;
};

}  // namespace zonetrace::trace
