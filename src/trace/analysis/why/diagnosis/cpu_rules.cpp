// Time on a CPU, and time without one. Running is `own_work` until core_speed.cpp has compared it with the
// typical instance's, so that file has the words for the first four.
#include <fmt/core.h>

#include "trace/analysis/why/diagnosis/rule.hpp"

namespace zonetrace::trace::rules {

const Rule own_work{Diagnosis::own_work,
                    [](const Clue& clue) { return clue.reason.circumstance == &circumstances::on_cpu; },
                    nullptr,
                    "Do less there, spread it over several frames or move it to another thread; more zones "
                    "or stack samples will "
                    "show which part is slow."};

const Rule little_core{Diagnosis::little_core, nullptr, nullptr,
                       "Keep that thread on the big cores while it has a deadline, with a performance hint "
                       "(ADPF) or a longer boost, or "
                       "make its work fit a little core."};

const Rule low_clock{Diagnosis::low_clock, nullptr, nullptr,
                     "Tell the system of the deadline with a performance hint (ADPF), so that the clock is "
                     "up before the work comes."};

const Rule throttled{Diagnosis::throttled, nullptr, nullptr,
                     "Use less power, with a lower frame rate or quality, since heat or a power mode has "
                     "capped the clock; measure "
                     "again on a cool device."};

const Rule cpu_contention{Diagnosis::cpu_contention,
                          [](const Clue& clue) {
                            // A CPU that is slow to leave idle has no rival on it.
                            return clue.reason.circumstance == &circumstances::in_interrupt ||
                                   (clue.reason.cause == Cause::waiting_for_cpu &&
                                    clue.reason.circumstance != &circumstances::cpu_idle);
                          },
                          [](const Evidence& e) {
                            if (const StringId interrupt = e.clue.reason.interrupt; interrupt != none)
                              return fmt::format("lost {} to interrupts and other threads, most of it to {}",
                                                 e.time, e.clue.model.strings[interrupt]);
                            if (e.clue.other == none) return fmt::format("waited {} for a CPU", e.time);
                            return fmt::format("waited {} for a CPU, longest behind {}", e.time,
                                               e.other_thread());
                          },
                          "Put off the work that took the CPU, run it at a lower priority or on fewer "
                          "threads, or raise this thread's "
                          "priority."};

}  // namespace zonetrace::trace::rules
