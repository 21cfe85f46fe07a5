#include "trace/analysis/device/gpu_activity.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>

#include "runtime/text/quantities.hpp"
#include "trace/kernel/event_text.hpp"
#include "trace/model/gpu_names.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// A driver resets a GPU whose job takes seconds, and Android allows a work period one second at most. So
/// nothing is looked for further from a span than this.
constexpr std::int64_t longest_gpu_job = 2'000'000'000;

// The kernel's, `record`'s, and what Adreno's and Mali's drivers call it.
constexpr std::string_view gpu_clock_names[] = {gpu_clock_counter, "gpu.clock"};
constexpr std::string_view gpu_load_names[] = {gpu_load_counter, "gpu.busy", "GPU % Utilization",
                                               "GPU utilization"};

bool is_device_counter(const Model& m, const CounterTrack& track, std::span<const std::string_view> names) {
  return track.upid == none && track.name != none && std::ranges::count(names, m.strings[track.name]) != 0;
}

/// `rows` are in time order.
std::int64_t covered_dur(const Model& m, const std::vector<RowId>& rows, Interval span) {
  std::int64_t dur = 0;
  for (const RowId row : rows) {
    const Interval part = reach_of_slice(m, row).within(span);
    dur += part.length();
    span.from = std::max(span.from, part.to);
  }
  return dur;
}

template <class Key, class Amount>
std::vector<std::pair<Key, Amount>> largest_first(const std::map<Key, Amount>& amounts) {
  std::vector<std::pair<Key, Amount>> sorted(amounts.begin(), amounts.end());
  std::ranges::stable_sort(sorted, std::greater(), &std::pair<Key, Amount>::second);
  return sorted;
}

std::string gpu_client(const Model& m, Upid upid) {
  const Process& process = m.processes[upid];
  return process.name == none ? fmt::format("pid {}", process.pid) : std::string(m.strings[process.name]);
}

std::string owner_of_uid(const Model& m, std::uint32_t uid) {
  const auto package = std::ranges::find(m.packages, uid, &Package::uid);
  const bool is_one = std::ranges::count(m.packages, uid, &Package::uid) == 1;
  return is_one ? std::string(m.strings[package->name]) : fmt::format("uid {}", uid);
}

}  // namespace

GpuActivity::GpuActivity(const Model& m)
    : m_(m), samples_(samples_by_track(m, [&](const CounterTrack& track) {
        return is_device_counter(m, track, gpu_clock_names) || is_device_counter(m, track, gpu_load_names);
      })) {
  for (std::uint32_t id = 0; id < m.counter_tracks.size(); ++id) {
    std::uint32_t& best =
        is_device_counter(m, m.counter_tracks[id], gpu_clock_names) ? clock_track_ : load_track_;
    if (samples_[id].size() > (best == none ? 0 : samples_[best].size())) best = id;
  }
  if (clock_track_ != none) {
    Spread all;
    all.add(m, samples_[clock_track_], {m.first_ts(), m.last_ts() + 1});
    highest_clock_ = all.high;
  }

  std::vector<std::vector<RowId>*> lists;
  for (const SliceTrack& track : m.slice_tracks) {
    lists.push_back(is_track_of(m, track, gpu_queue_track)   ? &stages_
                    : is_track_of(m, track, gpu_fence_track) ? &fences_
                                                             : nullptr);
  }
  const bool has_slices = std::ranges::count(lists, nullptr) != std::ssize(lists);
  for (RowId row = 0; has_slices && row < m.slices.ts.size(); ++row) {
    std::vector<RowId>* list = lists[m.slices.track[row]];
    if (list != nullptr && m.slices.dur[row].is_known()) list->push_back(row);
  }
  read_work_periods();
}

// A period's own times are on another clock than the trace's. The driver logs it as it ends, or soon after.
void GpuActivity::read_work_periods() {
  constexpr std::string_view name = "gpu_work_period";
  const StringId kind = m_.event_names.find(name);
  std::string scratch;
  for (RowId row = 0; kind != none && row < m_.events.ts.size(); ++row) {
    if (m_.events.kind[row] != kind) continue;
    const std::string_view payload = m_.payloads->read(m_.events.payload[row], scratch).value_or("");
    const auto number = [&](std::string_view key) {
      return to_integer<std::int64_t>(kernel::find_field(payload, key).value_or("")).value_or(-1);
    };
    const std::int64_t start = number("start_time_ns");
    const std::int64_t end = number("end_time_ns");
    const std::int64_t active = number("total_active_duration_ns");
    if (start < 0 || end <= start || end - start > longest_gpu_job || active < 0) continue;
    periods_.push_back({{m_.events.ts[row] - (end - start), m_.events.ts[row]},
                        static_cast<std::uint32_t>(number("uid")),
                        std::min(1.0, static_cast<double>(active) / static_cast<double>(end - start))});
  }
}

std::vector<RowId> GpuActivity::overlapping(const std::vector<RowId>& slices, Interval span) const {
  std::vector<RowId> rows;
  for (std::size_t i = started_by(slices, m_.slices.ts, span.from - longest_gpu_job);
       i < slices.size() && m_.slices.ts[slices[i]] < span.to; ++i) {
    if (reach_of_slice(m_, slices[i]).overlaps(span)) rows.push_back(slices[i]);
  }
  return rows;
}

// A clock of 0 says that the GPU is off, which is no part of how fast it ran.
std::string GpuActivity::clock(Interval span) const {
  if (clock_track_ == none) return "";
  const CounterTrack& track = m_.counter_tracks[clock_track_];
  Spread on;
  std::int64_t off = 0;
  for_each_value(m_, samples_[clock_track_], span, [&](std::int64_t bits, Interval part) {
    const double value = track.real ? std::bit_cast<double>(bits) : static_cast<double>(bits);
    if (value > 0) on.add(value, part.length());
    if (value <= 0) off += part.length();
  });
  if (on.dur == 0) return off == span.length() && off > 0 ? "switched off" : "";
  const std::string_view unit = track.unit == none ? "kHz" : m_.strings[track.unit];
  std::string words = "at " + quantity_in_words(on.mean(), unit);
  if (off > on.dur / 4) words += " when on";
  if (on.mean() < 0.9 * highest_clock_)
    words += fmt::format(" (its highest was {})", quantity_in_words(highest_clock_, unit));
  return words;
}

std::string GpuActivity::load_and_clock(Interval span) const {
  Spread load;
  if (load_track_ != none && m_.counter_tracks[load_track_].from_app) {
    load.add(m_, samples_[load_track_], span);
  } else if (load_track_ != none) {
    load.add_backwards(m_, samples_[load_track_], span);
  }
  std::string speed = clock(span);
  if (load.dur == 0 || load.dur < span.length() / 2 || speed == "switched off") return speed;
  return fmt::format("{:.0f}% busy{}{}", load.mean(), speed.empty() ? "" : " ", speed);
}

std::string GpuActivity::stages(Interval span, Upid upid) const {
  const std::vector<RowId> rows = overlapping(stages_, span);
  if (rows.empty()) return "";
  std::map<StringId, std::vector<RowId>> by_name;
  std::map<Upid, std::vector<RowId>> by_process;
  for (const RowId row : rows) {
    by_name[m_.slices.name[row]].push_back(row);
    const Upid owner = m_.slice_track(row).upid;
    if (owner != none && owner != upid) by_process[owner].push_back(row);
  }
  const auto longest = [&](const auto& groups) {
    std::map<std::uint32_t, std::int64_t> durs;
    for (const auto& [key, group] : groups) durs[key] = covered_dur(m_, group, span);
    return largest_first(durs);
  };
  const std::int64_t busy = covered_dur(m_, rows, span);
  std::vector<std::string> parts;
  for (const auto& [name, dur] : longest(by_name)) {
    if (parts.size() < 2) parts.push_back(fmt::format("{} {}", m_.strings[name], text::format_duration(dur)));
  }
  std::string words =
      fmt::format("render stages ran for {} ({})", text::format_duration(busy), fmt::join(parts, ", "));
  if (const auto others = longest(by_process); !others.empty() && others.front().second >= busy / 10) {
    words += fmt::format(", {} of that for {}", text::format_duration(others.front().second),
                         gpu_client(m_, others.front().first));
  }
  return words;
}

std::string GpuActivity::work(Interval span) const {
  std::map<std::uint32_t, double> active;
  for (auto at = std::ranges::upper_bound(periods_, span.from, {}, [](auto& one) { return one.span.to; });
       at != periods_.end() && at->span.to - longest_gpu_job < span.to; ++at) {
    if (at->span.overlaps(span))
      active[at->uid] += at->active_share * static_cast<double>(at->span.within(span).length());
  }
  std::vector<std::string> parts;
  for (const auto& [uid, dur] : largest_first(active)) {
    const double percent = std::min(100.0, 100 * dur / static_cast<double>(span.length()));
    if (parts.size() == 2 || (!parts.empty() && percent < 1)) break;
    parts.push_back(
        fmt::format("{:.0f}%{} for {}", percent, parts.empty() ? " of the time" : "", owner_of_uid(m_, uid)));
  }
  return parts.empty() ? "" : fmt::format("the GPU worked {}", fmt::join(parts, " and "));
}

std::string GpuActivity::fences(Interval span) const {
  const std::vector<RowId> rows = overlapping(fences_, span);
  if (rows.empty()) return "";
  const RowId longest = std::ranges::max(rows, {}, [&](RowId row) { return m_.slices.dur[row].extent(); });
  const Upid owner = m_.slice_track(longest).upid;
  return fmt::format("{} {} {} to signal{}",
                     rows.size() == 1 ? "a GPU fence" : text::format_count(std::ssize(rows), "GPU fence"),
                     rows.size() == 1 ? "took" : "took up to",
                     text::format_duration(m_.slices.dur[longest].extent()),
                     owner == none ? "" : " (for " + gpu_client(m_, owner) + ")");
}

std::string GpuActivity::evidence(Interval span, Upid upid) const {
  if (span.length() == 0) return "";
  std::vector<std::string> clauses;
  if (const std::string state = load_and_clock(span); !state.empty())
    clauses.push_back("the GPU was " + state);
  // Each says what kept the GPU busy, and the first most exactly.
  std::string busy = stages(span, upid);
  if (busy.empty()) busy = work(span);
  if (busy.empty()) busy = fences(span);
  if (!busy.empty()) clauses.push_back(busy);
  return clauses.empty() ? "" : fmt::format("; meanwhile {}", fmt::join(clauses, ", and "));
}

}  // namespace zonetrace::trace
