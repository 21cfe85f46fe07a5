#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/profiler/node.hpp"
#include "zonetrace/counters.hpp"

namespace zonetrace::zones {

/// The CPU counters of one thread, for ZoneDetail::counters. They run on from the first such zone, and
/// a call is the difference of two readings.
class ThreadCounters {
 public:
  /// Opens them for the calling thread. `names` is ProfilerOptions::counters.
  explicit ThreadCounters(std::vector<std::string> names);
  ~ThreadCounters();

  const std::vector<std::string>& names() const { return names_; }
  /// Why some are not counted, in sentences.
  const std::vector<std::string>& notes() const { return notes_; }

  /// Starts or resumes the measuring of the node's open call.
  void resume(Node& node);
  /// Adds what was counted since then. The thread's counts mean nothing while another stack runs.
  void pause(Node& node);

 private:
  CounterRecord::Readings read();

  std::vector<std::string> names_, notes_;
  std::unique_ptr<counters::CounterSet::State> set_;
};

namespace zone_counts {

inline bool is_measuring(const Node& node) {
  return node.counters.get() != nullptr && node.counters.get()->at_start;
}
/// Counts the call, which is paused by now.
void end(Node& node);
/// Leaves the open call out.
void drop(Node& node);
/// Needs the ThreadState's mutex.
void clear(Node& node);

/// For any thread that holds the ThreadState's mutex. None until a call has ended.
std::vector<profiles::Count> sums(const Node& node);

}  // namespace zone_counts

}  // namespace zonetrace::zones
