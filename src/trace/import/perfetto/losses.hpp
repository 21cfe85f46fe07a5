#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "trace/import/perfetto/message.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace::perfetto {

/// Counts what the recording lost and what this reader leaves out.
class Losses {
 public:
  /// False unless it is the statistics of the kernel or of the recorder. Throws Damage.
  bool read(const Field& payload);

  void count_gap(CpuId cpu);
  /// A writer's packets are missing before this one.
  void count_break() { ++breaks_; }
  /// It refers to what a lost packet had set up.
  void count_orphan() { ++orphans_; }
  /// By the number of its payload's field. Packets that only keep the recorder's books do not count.
  void count_skipped(std::uint32_t payload);

  bool overwrote_its_start() const { return chunks_overwritten_ > 0; }
  bool refused_its_end() const { return chunks_discarded_ > 0; }

  /// `all_cpus_seen_from` is `no_time` if there are no kernel events.
  void report(Model& model, Timestamp all_cpus_seen_from) const;

 private:
  /// The kernel's running count of a CPU's lost events.
  struct Tally {
    std::optional<std::int64_t> at_start;
    std::int64_t at_end = 0;
  };

  void read_ftrace_stats(std::string_view message);
  void read_trace_stats(std::string_view message);
  void report_kernel_losses(Model& model) const;
  void report_packet_losses(Model& model, Timestamp all_cpus_seen_from) const;
  void report_skipped(Model& model) const;

  std::map<CpuId, Tally> tallies_;
  std::set<CpuId> cpus_with_gaps_;
  std::int64_t gaps_ = 0;
  std::int64_t breaks_ = 0;
  std::int64_t orphans_ = 0;
  std::int64_t chunks_overwritten_ = 0;
  std::int64_t chunks_discarded_ = 0;
  std::string atrace_errors_;
  std::map<std::uint32_t, std::int64_t> skipped_;
};

}  // namespace zonetrace::trace::perfetto
