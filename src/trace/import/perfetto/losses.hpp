#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "runtime/text/quantities.hpp"
#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/message.hpp"
#include "trace/model/model.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::perfetto {

/// Counts what the recording lost and what this reader leaves out.
class Losses {
 public:
  /// A payload that no table holds: the statistics of the kernel or of the recorder, or else one to count.
  /// Throws Damage.
  void read(const Field& payload, std::size_t packet_size) {
    if (payload.number == field::packet::ftrace_stats) return read_ftrace_stats(payload.bytes);
    if (payload.number == field::packet::trace_stats) return read_trace_stats(payload.bytes);
    count_skipped(payload.number, packet_size);
  }

  void count_gap(CpuId cpu) {
    ++gaps_;
    cpus_with_gaps_.insert(cpu);
  }

  /// A writer's packets are missing before this one.
  void count_break() { ++breaks_; }
  /// It refers to what a lost packet had set up.
  void count_orphan() { ++orphans_; }

  /// By the number of its payload's field. Packets that only keep the recorder's books do not count.
  void count_skipped(std::uint32_t payload, std::size_t packet_size) {
    if (std::ranges::count(field::packet::bookkeeping, payload) != 0) return;
    ++skipped_[payload].packets;
    skipped_[payload].bytes += static_cast<std::int64_t>(packet_size);
  }

  bool overwrote_its_start() const { return chunks_overwritten_ > 0; }
  bool refused_its_end() const { return chunks_discarded_ > 0; }

  /// `all_cpus_seen_from` is `no_time` if there are no kernel events.
  void report(Model& model, Timestamp all_cpus_seen_from) const {
    report_kernel_losses(model);
    report_packet_losses(model, all_cpus_seen_from);
    report_skipped(model);
  }

 private:
  struct Skipped {
    std::int64_t packets = 0;
    std::int64_t bytes = 0;
  };

  /// The kernel's running count of a CPU's lost events.
  struct Tally {
    std::optional<std::int64_t> at_start;
    std::int64_t at_end = 0;
  };

  void read_ftrace_stats(std::string_view message) {
    namespace f = field::cpu_stats;
    const bool at_start = field_of(message, field::ftrace_stats::phase).value == field::stats_phase::start;
    for (const Field& part : Fields(message)) {
      if (part.number == field::ftrace_stats::atrace_errors) atrace_errors_ = trim(part.bytes.substr(0, 200));
      if (part.number != field::ftrace_stats::cpu_stats) continue;
      const Record<f::dropped_events> stats(part.bytes);
      if (stats[f::cpu].value >= cpu_limit) throw Damage();
      std::int64_t lost = 0;
      for (const std::uint32_t number : {f::overrun, f::commit_overrun, f::dropped_events}) {
        lost += stats[number].uint32();
      }
      Tally& tally = tallies_[static_cast<CpuId>(stats[f::cpu].value)];
      if (at_start && !tally.at_start) tally.at_start = lost;
      if (!at_start) tally.at_end = std::max(tally.at_end, lost);
    }
  }

  // Each such packet has the totals so far.
  void read_trace_stats(std::string_view message) {
    chunks_overwritten_ = chunks_discarded_ = 0;
    for (const Field& part : Fields(message)) {
      if (part.number != field::trace_stats::buffer_stats) continue;
      chunks_overwritten_ += field_of(part.bytes, field::buffer_stats::chunks_overwritten).uint32();
      chunks_discarded_ += field_of(part.bytes, field::buffer_stats::chunks_discarded).uint32();
    }
  }

  void report_kernel_losses(Model& model) const {
    std::int64_t counted = 0;
    std::set<CpuId> cpus = cpus_with_gaps_;
    for (const auto& [cpu, tally] : tallies_) {
      if (tally.at_end <= tally.at_start.value_or(0)) continue;
      counted += tally.at_end - tally.at_start.value_or(0);
      cpus.insert(cpu);
    }
    const std::int64_t lost = std::max(counted, gaps_);
    model.add_diagnostic(
        {"lost_events", lost, Harm::answers_may_be_wrong,
         fmt::format("{}{} lost{} on CPU{} {}", counted < gaps_ ? "at least " : "",
                     text::format_count(lost, "event"),
                     gaps_ > 0 ? " in " + text::format_count(gaps_, "gap") : "", cpus.size() == 1 ? "" : "s",
                     fmt::join(cpus, ", ")),
         "Record with a larger kernel buffer (buffer_size_kb in ftrace_config) or fewer events."});
    model.add_diagnostic({"atrace_errors", atrace_errors_.empty() ? 0 : 1, Harm::answers_may_be_wrong,
                          "markers may be missing, because atrace said: " + atrace_errors_});
  }

  void report_packet_losses(Model& model, Timestamp all_cpus_seen_from) const {
    const std::string advice = "Record with a larger buffer (size_kb in buffers), or for less time.";
    const bool has_cpus = all_cpus_seen_from != no_time;
    const std::string covered = has_cpus ? text::format_timestamp(all_cpus_seen_from) : "";
    model.add_diagnostic({"overwritten_chunks", chunks_overwritten_, Harm::answers_may_be_wrong,
                          fmt::format("the recorder's buffer was full and lost its oldest {}{}",
                                      text::format_count(chunks_overwritten_, "chunk"),
                                      has_cpus ? "; all CPUs are covered from " + covered : ""),
                          advice});
    model.add_diagnostic({"discarded_chunks", chunks_discarded_, Harm::answers_may_be_wrong,
                          "the recorder's buffer was full and refused the last " +
                              text::format_count(chunks_discarded_, "chunk"),
                          advice});
    model.add_diagnostic(
        {"lost_packets", breaks_ + orphans_, Harm::answers_may_be_wrong,
         fmt::format("packets are missing in {}, and {} that relied on missing ones could not be read",
                     text::format_count(breaks_, "place"), text::format_count(orphans_)),
         advice});
  }

  static std::string packet_kind(std::uint32_t number) {
    const auto& kinds = field::packet::skipped_kinds;
    const auto* found = std::ranges::find(kinds, number, [](const auto& kind) { return kind.first; });
    return found != std::end(kinds) ? std::string(found->second) : fmt::format("field {}", number);
  }

  void report_skipped(Model& model) const {
    constexpr std::size_t most_named = 12;
    std::vector<std::pair<std::uint32_t, Skipped>> kinds(skipped_.begin(), skipped_.end());
    std::stable_sort(kinds.begin(), kinds.end(),
                     [](const auto& a, const auto& b) { return a.second.bytes > b.second.bytes; });
    std::int64_t total = 0;
    std::vector<std::string> named;
    for (const auto& [number, skipped] : kinds) {
      total += skipped.packets;
      if (named.size() == most_named) continue;
      named.push_back(fmt::format("{} {} ({})", text::format_count(skipped.packets), packet_kind(number),
                                  text::format_bytes(skipped.bytes)));
    }
    if (kinds.size() > most_named) named.emplace_back("...");
    model.add_diagnostic({"skipped_packets", total, Harm::harmless,
                          fmt::format("{} of kinds that no table holds: {}",
                                      text::format_count(total, "packet"), fmt::join(named, ", "))});
  }

  std::map<CpuId, Tally> tallies_;
  std::set<CpuId> cpus_with_gaps_;
  std::int64_t gaps_ = 0;
  std::int64_t breaks_ = 0;
  std::int64_t orphans_ = 0;
  std::int64_t chunks_overwritten_ = 0;
  std::int64_t chunks_discarded_ = 0;
  std::string atrace_errors_;
  std::map<std::uint32_t, Skipped> skipped_;
};

}  // namespace zonetrace::trace::perfetto
