#include "trace/analysis/device/process_memory.hpp"

#include <array>
#include <map>

#include "trace/analysis/results.hpp"
#include "trace/kernel/counter_units.hpp"

namespace zonetrace::trace {
namespace {

enum class Gauge : std::uint8_t { rss, anon, file, shmem, swap, watermark, java_heap, oom_score_adj };
constexpr std::string_view gauge_names[] = {"mem.rss",
                                            "mem.rss.anon",
                                            "mem.rss.file",
                                            "mem.rss.shmem",
                                            "mem.swap",
                                            "mem.rss.watermark",
                                            kernel::java_heap_counter,
                                            "oom_score_adj"};

/// Follows the counters of one process. It takes stock once all those of one time are in.
class MemoryFollower {
 public:
  MemoryFollower(const Model& m, Upid upid, Timestamp from) : model_(m), from_(from), memory_{upid} {}

  void add(Gauge gauge, RowId row) {
    const Timestamp ts = model_.counters.ts[row];
    if (ts > now_) {
      // What it had when the range began counts too.
      if (now_ >= from_ || ts > from_) take_stock();
      now_ = ts;
    }
    rows_[static_cast<std::size_t>(gauge)] = row;
  }

  /// Empty if it has no size, or was last seen before the range.
  std::optional<ProcessMemory> finish() {
    take_stock();
    memory_.oom_score_adj = value(Gauge::oom_score_adj);
    const bool has_size = memory_.resident.peak || memory_.anon_and_swap.peak || memory_.java_heap.peak;
    return has_size && model_.processes[memory_.upid].last_ts >= from_ ? std::optional(memory_)
                                                                       : std::nullopt;
  }

 private:
  RowId row_of(Gauge gauge) const { return rows_[static_cast<std::size_t>(gauge)].value_or(none); }

  /// Empty if it was never read, or a change may have been lost since.
  std::optional<std::int64_t> value(Gauge gauge) const {
    // Far more than any address space, and small enough to add up.
    constexpr std::int64_t largest = std::int64_t{1} << 52;
    const RowId row = row_of(gauge);
    if (row == none) return std::nullopt;
    const Interval since{model_.counters.ts[row], std::max(now_, from_)};
    if (!model_.counter_track(row).polled && model_.gap_index.first_hiding_all(since)) return std::nullopt;
    const std::int64_t number = model_.counters.value[row];
    return (number < 0 && gauge != Gauge::oom_score_adj) || number > largest ? std::nullopt
                                                                             : std::optional(number);
  }

  /// A poll gives the sum. `rss_stat` gives one part at a time, and is silent on those that do not change.
  std::optional<std::int64_t> resident() const {
    const auto is_newer_than_sum = [&](Gauge part) {
      return row_of(part) != none &&
             model_.counters.ts[row_of(part)] > model_.counters.ts[row_of(Gauge::rss)];
    };
    if (row_of(Gauge::rss) != none && !is_newer_than_sum(Gauge::anon) && !is_newer_than_sum(Gauge::file) &&
        !is_newer_than_sum(Gauge::shmem))
      return value(Gauge::rss);
    const auto anon = value(Gauge::anon);
    const auto file = value(Gauge::file);
    return anon && file ? std::optional(*anon + *file + value(Gauge::shmem).value_or(0)) : std::nullopt;
  }

  /// A size that is known already counts again only if one of its gauges was just read.
  void note(SizeCourse& course, std::optional<std::int64_t> bytes,
            std::initializer_list<Gauge> gauges) const {
    const auto was_read = [&](Gauge gauge) {
      return row_of(gauge) != none && model_.counters.ts[row_of(gauge)] == now_;
    };
    if (!bytes || (course.last && std::ranges::none_of(gauges, was_read))) return;
    if (course.last) course.growth = course.growth.value_or(0) + *bytes - *course.last;
    course.last = bytes;
    if (course.peak >= bytes) return;
    course.peak = bytes;
    course.peak_ts = std::max(now_, from_);
  }

  void take_stock() {
    const auto anon = value(Gauge::anon);
    const auto swap = value(Gauge::swap);
    const auto heap_kib = value(Gauge::java_heap);
    // What was in swap before its first reading is no growth.
    if (swap && !memory_.swap.last && memory_.anon_and_swap.last) *memory_.anon_and_swap.last += *swap;
    note(memory_.resident, resident(), {Gauge::rss, Gauge::anon, Gauge::file, Gauge::shmem});
    note(memory_.anon_and_swap,
         anon ? std::optional(*anon + swap.value_or(memory_.swap.last.value_or(0))) : std::nullopt,
         {Gauge::anon, Gauge::swap});
    note(memory_.swap, swap, {Gauge::swap});
    note(memory_.java_heap, heap_kib ? std::optional(*heap_kib * 1024) : std::nullopt, {Gauge::java_heap});
    note(memory_.watermark, value(Gauge::watermark), {Gauge::watermark});
  }

  const Model& model_;
  const Timestamp from_;
  Timestamp now_ = no_time;
  /// By Gauge, its last row.
  std::array<std::optional<RowId>, std::size(gauge_names)> rows_;
  ProcessMemory memory_;
};

}  // namespace

std::vector<ProcessMemory> process_memory(const Selector& selector) {
  const Model& m = selector.model();
  std::map<Upid, MemoryFollower> followers;
  std::vector<std::pair<MemoryFollower*, Gauge>> of_track(m.counter_tracks.size());
  for (std::size_t id = 0; id < of_track.size(); ++id) {
    const CounterTrack& track = m.counter_tracks[id];
    if (track.upid == none || track.name == none || track.real || !selector.process_passes(track.upid))
      continue;
    const auto* name = std::ranges::find(gauge_names, m.strings[track.name]);
    if (name == std::end(gauge_names)) continue;
    MemoryFollower& follower =
        followers.try_emplace(track.upid, m, track.upid, selector.from()).first->second;
    of_track[id] = {&follower, static_cast<Gauge>(name - gauge_names)};
  }
  const std::size_t end = followers.empty() ? 0 : m.counters.ts.started_by(selector.to() - 1);
  for (RowId row = 0; row < end; ++row) {
    if (const auto [follower, gauge] = of_track[m.counters.track[row]]; follower != nullptr)
      follower->add(gauge, row);
  }
  std::vector<ProcessMemory> all;
  for (auto& [upid, follower] : followers) {
    if (const auto memory = follower.finish()) all.push_back(*memory);
  }
  std::ranges::stable_sort(all, std::greater(), [](const ProcessMemory& one) {
    return std::tuple(one.resident.peak, one.anon_and_swap.peak, one.java_heap.peak);
  });
  return all;
}

TableSchema process_memory_schema() {
  constexpr Meaning size = as::bytes.or_null();
  constexpr Meaning change = size.with(&Meaning::least, as::integer.least);
  TableSchema t("process_memory", "a process whose memory was recorded, largest first");
  t.add("upid", as::process, "the process");
  t.add("pid", as::pid, "the kernel's id of the process");
  t.add("process_name", as::label.or_null(), "the name of the process");
  t.add("peak_rss", size, "its largest resident size");
  t.add("peak_ts", as::time.or_null(), "when it first had that");
  t.add("rss_growth", change, "its last resident size less its first");
  t.add("anon_growth", change,
        "the same for its anonymous pages, swapped out or not, which is where a leak shows");
  t.add("peak_swap", size, "the most that it had in swap");
  t.add("peak_java_heap", size, "the most that was allocated on its Java heap");
  t.add("java_heap_growth", change, "the last of that less the first");
  t.add("lifetime_peak_rss", size, "the kernel's high-water mark, which reaches back before the trace");
  t.add("oom_score_adj", as::integer.or_null(),
        "its last score: the highest is killed first, and 0 is the foreground");
  return t;
}

Table process_memory_table(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  const std::vector<ProcessMemory> all = process_memory(selector);
  std::vector<Selector::Named> names;
  for (const ProcessMemory& one : all) {
    const Process& process = m.processes[one.upid];
    names.push_back(
        {process.name == none ? std::nullopt : std::optional(m.strings[process.name]), process.pid});
  }
  const std::vector<bool> named = selector.match_names(names, "process");
  TableBuilder rows(process_memory_schema().result_columns());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const ProcessMemory& one = all[i];
    if (!named[i]) continue;
    rows.add_row({one.upid, pid_of(m, one.upid), process_name_of(m, one.upid), one.resident.peak,
                  one.resident.peak ? Value(one.resident.peak_ts) : Value(), one.resident.growth,
                  one.anon_and_swap.growth, one.swap.peak, one.java_heap.peak, one.java_heap.growth,
                  one.watermark.peak, one.oom_score_adj});
  }
  const Table table = std::move(rows).finish();
  if (table.empty() && selector.passes_everything())
    return with_notes(table, {"this trace has no sizes of processes; record kmem/rss_stat, or "
                              "linux.process_stats with proc_stats_poll_ms"});
  return with_notes(table, selector.notes(table.empty()));
}

}  // namespace zonetrace::trace
