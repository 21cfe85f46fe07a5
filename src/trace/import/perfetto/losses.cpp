#include "trace/import/perfetto/losses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "runtime/text/quantities.hpp"
#include "trace/import/perfetto/fields.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::perfetto {
namespace {

using text::format_count;

std::string packet_kind(std::uint32_t number) {
  const auto& kinds = field::packet::skipped_kinds;
  const auto* found = std::ranges::find(kinds, number, [](const auto& kind) { return kind.first; });
  return found != std::end(kinds) ? std::string(found->second) : fmt::format("field {}", number);
}

}  // namespace

bool Losses::read(const Field& payload) {
  if (payload.number == field::packet::ftrace_stats) read_ftrace_stats(payload.bytes);
  if (payload.number == field::packet::trace_stats) read_trace_stats(payload.bytes);
  return payload.number == field::packet::ftrace_stats || payload.number == field::packet::trace_stats;
}

void Losses::read_ftrace_stats(std::string_view message) {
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
void Losses::read_trace_stats(std::string_view message) {
  chunks_overwritten_ = chunks_discarded_ = 0;
  for (const Field& part : Fields(message)) {
    if (part.number != field::trace_stats::buffer_stats) continue;
    chunks_overwritten_ += field_of(part.bytes, field::buffer_stats::chunks_overwritten).uint32();
    chunks_discarded_ += field_of(part.bytes, field::buffer_stats::chunks_discarded).uint32();
  }
}

void Losses::count_gap(CpuId cpu) {
  ++gaps_;
  cpus_with_gaps_.insert(cpu);
}

void Losses::count_skipped(std::uint32_t payload) {
  if (std::ranges::count(field::packet::bookkeeping, payload) == 0) ++skipped_[payload];
}

void Losses::report_kernel_losses(Model& model) const {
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
       fmt::format("{}{} lost{} on CPU{} {}", counted < gaps_ ? "at least " : "", format_count(lost, "event"),
                   gaps_ > 0 ? " in " + format_count(gaps_, "gap") : "", cpus.size() == 1 ? "" : "s",
                   fmt::join(cpus, ", ")),
       "Record with a larger kernel buffer (buffer_size_kb in ftrace_config) or fewer events."});
  model.add_diagnostic({"atrace_errors", atrace_errors_.empty() ? 0 : 1, Harm::answers_may_be_wrong,
                        "markers may be missing, because atrace said: " + atrace_errors_});
}

void Losses::report_packet_losses(Model& model, Timestamp all_cpus_seen_from) const {
  const std::string advice = "Record with a larger buffer (size_kb in buffers), or for less time.";
  const bool has_cpus = all_cpus_seen_from != no_time;
  const std::string covered = has_cpus ? text::format_timestamp(all_cpus_seen_from) : "";
  model.add_diagnostic({"overwritten_chunks", chunks_overwritten_, Harm::answers_may_be_wrong,
                        fmt::format("the recorder's buffer was full and lost its oldest {}{}",
                                    format_count(chunks_overwritten_, "chunk"),
                                    has_cpus ? "; all CPUs are covered from " + covered : ""),
                        advice});
  model.add_diagnostic(
      {"discarded_chunks", chunks_discarded_, Harm::answers_may_be_wrong,
       "the recorder's buffer was full and refused the last " + format_count(chunks_discarded_, "chunk"),
       advice});
  model.add_diagnostic(
      {"lost_packets", breaks_ + orphans_, Harm::answers_may_be_wrong,
       fmt::format("packets are missing in {}, and {} that relied on missing ones could not be read",
                   format_count(breaks_, "place"), format_count(orphans_)),
       advice});
}

void Losses::report_skipped(Model& model) const {
  constexpr std::size_t most_named = 12;
  std::vector<std::pair<std::uint32_t, std::int64_t>> kinds(skipped_.begin(), skipped_.end());
  std::stable_sort(kinds.begin(), kinds.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  std::int64_t total = 0;
  std::vector<std::string> named;
  for (const auto& [number, count] : kinds) {
    total += count;
    if (named.size() < most_named) named.push_back(format_count(count) + " " + packet_kind(number));
  }
  if (kinds.size() > most_named) named.emplace_back("...");
  model.add_diagnostic({"skipped_packets", total, Harm::harmless,
                        fmt::format("{} of kinds that no table holds: {}", format_count(total, "packet"),
                                    fmt::join(named, ", "))});
}

void Losses::report(Model& model, Timestamp all_cpus_seen_from) const {
  report_kernel_losses(model);
  report_packet_losses(model, all_cpus_seen_from);
  report_skipped(model);
}

}  // namespace zonetrace::trace::perfetto
