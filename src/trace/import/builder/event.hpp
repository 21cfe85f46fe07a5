#pragma once

#include <cstdint>

#include "trace/kernel/meaning.hpp"
#include "trace/model/failure.hpp"

// What every format reader hands to the builder. An event holds no pointer into its file.
namespace zonetrace::trace {

struct Event {
  using Detail = event::Detail;

  Timestamp ts;
  PayloadRef payload;
  /// Who was running. Its name is weaker evidence than one in a Detail. With the tid `no_id` nobody knows,
  /// and only a Wake and the incoming side of a Switch have an effect.
  Task task;
  std::int32_t tgid;
  CpuId cpu : 14;
  Context context : 2;
  std::uint16_t kind;
  Detail detail;
};
static_assert(sizeof(Event) <= 64, "events pass between cores, at a price for each cache line");

/// False, and no detail, if the event was malformed.
inline bool set_detail(Event& event, const kernel::Meaning& meaning) {
  if (!meaning) return false;
  event.detail = *meaning;
  if (auto* rename = std::get_if<event::Rename>(&event.detail);
      rename != nullptr && rename->task.tid == no_id) {
    rename->task.tid = event.task.tid;
    if (event.task.tid < 0) event.detail = std::monostate();
    return event.task.tid >= 0;
  }
  return true;
}

/// What Event::kind is for this name. Safe from any thread. Throws Failure past the limit.
inline std::uint16_t event_kind(Model& model, std::string_view name) {
  const StringId id = model.event_names.intern(name);
  if (id > std::numeric_limits<std::uint16_t>::max())
    throw Failure("it has more than 65,536 different event names, which is the limit");
  return static_cast<std::uint16_t>(id);
}

inline std::uint64_t thread_key(std::int32_t pid, std::int32_t tid) {
  return std::uint64_t{static_cast<std::uint32_t>(pid)} << 32 | static_cast<std::uint32_t>(tid);
}

/// A process or thread as `ps` listed it. A process has no tid.
struct ListedTask {
  std::int32_t pid;
  std::int32_t tid;
  StringId name;
};

}  // namespace zonetrace::trace
