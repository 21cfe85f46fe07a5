#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

enum class Cause : std::uint8_t { running, waiting_for_cpu, sleeping, io, blocked, unknown };
std::string_view name_of(Cause cause);

/// What the trace says of a cause.
enum class Circumstance : std::uint8_t {
  on_cpu,
  in_interrupt,
  cpu_held,
  cpu_idle,
  passed_over,
  cpu_unknown,
  woken_by_thread,
  woken_by_interrupt,
  woken_in_gap,
  waker_unknown,
  never_woken,
  awaiting_work,
  stopped,
  no_switches,
  not_yet_seen,
  not_yet_woken,
  not_yet_created,
  events_lost,
  blocked_until_gap,
  end_unknown,
  exited,
};

/// How a sleeping thread depends on another.
enum class Link : std::uint8_t { waker, lock, binder };
std::string_view name_of(Link link);

/// Why a thread spent a stretch of time as it did.
struct Reason {
  Cause cause = Cause::unknown;
  Circumstance circumstance = Circumstance::no_switches;
  Link link = Link::waker;
  /// The trace does not prove that `other` is the one.
  bool unsure = false;
  /// Stands for all CPUs of its class and cluster.
  std::uint32_t cpu = none;
  /// Who held the CPU, or the waker.
  Utid other = none;
  /// The lock's owner, or who handled the binder call.
  Utid peer = none;
  StringId function = none;
  /// What took the CPU from under a running thread.
  StringId interrupt = none;
  /// Of the thread that held the CPU.
  std::optional<std::int16_t> priority;

  bool operator==(const Reason&) const = default;

  bool is_asleep() const { return cause == Cause::sleeping || cause == Cause::io || cause == Cause::blocked; }
  /// The time may have gone to any cause. Before its birth and after its death, it went to none.
  bool is_doubt() const {
    return cause == Cause::unknown && circumstance != Circumstance::not_yet_created &&
           circumstance != Circumstance::exited;
  }
  /// The thread whose work this one was waiting for, or `none`.
  Utid awaited() const {
    return !is_asleep() || circumstance == Circumstance::awaiting_work ? none
           : link == Link::waker                                       ? other
                                                                       : peer;
  }
};

inline std::uint64_t hash_of(const Reason& r) {
  return mix(std::uint64_t{r.other} << 32 | r.peer,
             (std::uint64_t{r.function} << 32 | r.cpu << 8 | static_cast<unsigned>(r.circumstance)) +
                 static_cast<std::uint64_t>(r.priority.value_or(0)) * 7919);
}

/// "RenderThread (4121)".
std::string describe_thread(const Model& model, Utid utid);
/// "held by mediascanner (2290) at priority 100".
std::string describe(const Model& model, const Reason& reason);

}  // namespace zonetrace::trace
