#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "trace/model/column_array.hpp"
#include "trace/model/flat_map.hpp"
#include "trace/model/gaps.hpp"
#include "trace/model/log.hpp"
#include "trace/model/narrow_column.hpp"
#include "trace/model/payloads.hpp"
#include "trace/model/stacks.hpp"
#include "trace/model/string_pool.hpp"
#include "trace/model/time_column.hpp"

// What a loaded trace is made of. Rows are in time order; an id is a row number, or `none`.
namespace zonetrace::trace {

using Utid = std::uint32_t;
using Upid = std::uint32_t;
using RowId = std::uint32_t;
using CpuId = std::uint16_t;

inline constexpr std::uint32_t cpu_limit = 8192;
inline constexpr Timestamp no_time = -1;

/// A length of time, or an unknown one that still says how far it may reach.
class Duration {
 public:
  static Duration exactly(std::int64_t nanoseconds) { return Duration(nanoseconds); }
  /// Has not ended.
  static Duration open() { return Duration(-1); }
  /// Of unknown length, because a gap or a cut hides one of its ends. It is followed no further than this.
  static Duration at_most(std::int64_t nanoseconds) { return Duration(-2 - nanoseconds); }

  bool is_known() const { return bits_ >= 0; }
  bool is_open() const { return bits_ == -1; }
  bool is_lost() const { return bits_ < -1; }
  /// The length or its bound. Not for an open one.
  std::int64_t extent() const { return is_known() ? bits_ : -2 - bits_; }

  /// The length if that is known, and else negative.
  std::int64_t bits() const { return bits_; }
  static Duration from_bits(std::int64_t bits) { return Duration(bits); }

 private:
  explicit Duration(std::int64_t bits) : bits_(bits) {}
  std::int64_t bits_;
};

enum class State : std::uint8_t {
  unknown,
  running,
  runnable,
  preempted,
  sleeping,
  uninterruptible,
  idle,
  stopped,
  traced,
  dead,
  zombie,
  parked,
};
inline bool waits_for_cpu(State state) { return state == State::runnable || state == State::preempted; }

/// What the kernel's flags say that an event was logged in.
enum class Context : std::uint8_t { unknown, task, hard_irq, soft_irq };
inline bool is_interrupt(Context context) { return context >= Context::hard_irq; }
enum class WakerKind : std::uint8_t { absent, thread, interrupt, unsure };
enum class IoWait : std::uint8_t { unknown, no, yes };
enum class SliceKind : std::uint32_t { thread, async, instant, kernel };

// Empty for what is unknown or absent.
inline constexpr std::string_view state_names[] = {"",  "Running", "R", "R+", "S", "D",
                                                   "I", "T",       "t", "X",  "Z", "P"};
inline constexpr std::string_view waker_kind_names[] = {"", "thread", "interrupt", "unsure"};
inline constexpr std::string_view slice_kind_names[] = {"thread", "async", "instant", "kernel"};
inline std::string_view name_of(State state) { return state_names[static_cast<std::size_t>(state)]; }
inline std::string_view name_of(WakerKind kind) { return waker_kind_names[static_cast<std::size_t>(kind)]; }
inline std::string_view name_of(SliceKind kind) { return slice_kind_names[static_cast<std::size_t>(kind)]; }

struct Process {
  std::int32_t pid = 0;
  StringId name = none;
  Utid main_thread = none;
  Timestamp first_ts = no_time;
  Timestamp last_ts = no_time;
  std::int64_t cpu_dur = 0;
  /// As far as the trace shows them. A kernel thread is a process of one.
  std::uint32_t thread_count = 0;
};

struct Thread {
  std::int32_t tid = 0;
  StringId name = none;
  Upid upid = none;
  Timestamp first_ts = no_time;
  Timestamp last_ts = no_time;
  std::int64_t cpu_dur = 0;
  /// The trace saw it being created.
  bool created = false;
  /// A recording of one command saw it only where it met the command's threads, so its times mean little.
  bool partly_traced = false;
  /// A CPU's idle thread. Its tid is 0, but a program's own trace may give that id to a real thread.
  bool idle = false;
  /// Its first state comes from no event: a cut carried it over from before its start.
  bool state_carried_over = false;
  /// If that state is a wait for the CPU which it had lost: that CPU.
  std::uint32_t lost_cpu = none;
};

struct EventColumns {
  TimeColumn ts;
  NarrowColumn<CpuId> cpu;
  NarrowColumn<Utid> utid;
  /// The thread that it woke or switched to.
  NarrowColumn<Utid> target;
  /// An id in Model::event_names.
  NarrowColumn<std::uint16_t> kind;
  ColumnArray<PayloadRef> payload;
  ColumnArray<Context> context;
};

/// The recorder's own word that events of a CPU are missing just before a row of `event`, or after the last.
struct LossMark {
  Timestamp ts;
  RowId before;
  CpuId cpu;
};

struct SchedColumns {
  TimeColumn ts;
  ColumnArray<Duration> dur;
  NarrowColumn<CpuId> cpu;
  NarrowColumn<Utid> utid;
  ColumnArray<State> end_state;
  ColumnArray<std::int16_t> priority;
};

/// Not packed like the others, because rows are put between these when the trace has been read.
struct StateColumns {
  ColumnArray<Timestamp> ts;
  ColumnArray<Duration> dur;
  ColumnArray<Utid> utid;
  ColumnArray<State> state;
  /// No state has more than one of a CPU, a waker and a blocking function, so they share a column.
  ColumnArray<std::uint32_t> detail;
  /// Likewise a WakerKind and an IoWait.
  ColumnArray<std::uint8_t> detail_kind;

  bool is_blocked(std::size_t row) const {
    return state[row] == State::uninterruptible || state[row] == State::idle;
  }
  std::uint32_t cpu(std::size_t row) const { return state[row] == State::running ? detail[row] : none; }
  Utid waker(std::size_t row) const { return state[row] == State::runnable ? detail[row] : none; }
  StringId blocked_function(std::size_t row) const { return is_blocked(row) ? detail[row] : none; }
  WakerKind waker_kind(std::size_t row) const {
    return state[row] == State::runnable ? static_cast<WakerKind>(detail_kind[row]) : WakerKind::absent;
  }
  IoWait io_wait(std::size_t row) const {
    return is_blocked(row) ? static_cast<IoWait>(detail_kind[row]) : IoWait::unknown;
  }
};

/// Whose slices these are. Slices nest only within a track.
struct SliceTrack {
  SliceKind kind = SliceKind::thread;
  Utid utid = none;
  /// Only where there is no thread.
  Upid upid = none;
  std::uint32_t cpu = none;
  StringId name = none;

  bool operator==(const SliceTrack&) const = default;
};

struct SliceColumns {
  TimeColumn ts;
  ColumnArray<Duration> dur;
  /// The finished children's share of `dur`.
  ColumnArray<std::int64_t> child_dur;
  ColumnArray<StringId> name;
  NarrowColumn<std::uint32_t> track;
  ColumnArray<RowId> parent;
  NarrowColumn<std::uint32_t> depth;
};

/// The slices that come from a program's own events, as in Chrome's JSON, and not from a row of `event`.
struct AppSliceColumns {
  /// Ascending.
  ColumnArray<RowId> slice;
  ColumnArray<StringId> category;
  /// A JSON object in `args_text`, or nothing.
  ColumnArray<PayloadRef> args;
  std::string args_text;
  /// Its thread's CPU time within it, or so far if it has not ended; negative if unknown. Most traces have
  /// none, so this column may be shorter than the others.
  ColumnArray<std::int64_t> cpu_dur;

  /// The row of a slice, or `none`.
  RowId find(RowId of_slice) const {
    if (of_slice < slice.size() && slice[of_slice] == of_slice) return of_slice;
    const RowId* found = std::lower_bound(slice.begin(), slice.end(), of_slice);
    return found == slice.end() || *found != of_slice ? none : static_cast<RowId>(found - slice.begin());
  }
  /// -1 if unknown, also for the row `none`.
  std::int64_t cpu_dur_of(std::size_t row) const {
    return row < cpu_dur.size() && cpu_dur[row] >= 0 ? cpu_dur[row] : -1;
  }
  void set_cpu_dur(std::size_t row, std::int64_t nanoseconds) {
    while (cpu_dur.size() <= row) cpu_dur.push_back(-1);
    cpu_dur[row] = nanoseconds;
  }

  /// The size is below 1 << PayloadRef::size_bits.
  PayloadRef add_args(std::string_view json) {
    args_text += json;
    return {args_text.size() - json.size(), json.size()};
  }
  std::string_view text_of(PayloadRef json) const {
    return std::string_view(args_text).substr(json.offset(), json.size());
  }
};

struct Flow {
  RowId from;
  RowId to;
};

struct CounterTrack {
  StringId name = none;
  Upid upid = none;
  std::uint32_t cpu = none;
  /// The values of its samples are the bits of doubles.
  bool real = false;
  /// Its samples come from no row of `event`.
  bool from_app = false;
  /// The recorder read it now and then, so it may have had other values in between.
  bool polled = false;
  /// Such as "bytes" or "kHz".
  StringId unit = none;
  /// What the recorder says that it measures.
  StringId description = none;

  bool operator==(const CounterTrack&) const = default;
};

struct CounterColumns {
  TimeColumn ts;
  ColumnArray<std::int64_t> value;
  NarrowColumn<std::uint32_t> track;
};

struct SampleColumns {
  TimeColumn ts;
  ColumnArray<Utid> utid;
  ColumnArray<std::uint32_t> cpu;
  /// `none` if no stack was recorded.
  ColumnArray<StackId> stack;
  /// What was counted, such as "cpu-clock", and how much of it the sample stands for; 0 if unknown.
  ColumnArray<StringId> event;
  ColumnArray<std::int64_t> period;
};

/// A frame as Android's compositor saw it: one surface of an app, or with no layer, the whole display.
struct TimelineFrame {
  Timestamp ts = no_time;
  Duration dur = Duration::open();
  Timestamp expected_ts = no_time;
  Duration expected_dur = Duration::open();
  Upid upid = none;
  StringId layer = none;
  /// The vsync id that the app's markers end in.
  std::int64_t token = 0;
  std::int64_t display_token = 0;
  /// Android's own numbers; `jank_type` is a set of bits.
  std::uint32_t present_type = 0;
  std::uint32_t jank_type = 0;
  /// No table shows these. Perfetto would take a conversion without them for "no".
  bool on_time_finish = false;
  bool gpu_composition = false;

  /// Once a frame's token has expired, SurfaceFlinger writes no expected slice, and this much before the end
  /// as the actual one (FrameTimeline.cpp, traceActuals). Only the end is real.
  static constexpr std::int64_t placeholder_dur = 2'000'000;
  bool is_placeholder() const {
    return expected_ts == no_time && dur.is_known() && dur.extent() == placeholder_dur;
  }
};

/// The display's refresh period from then on, as the trace that a cut came from showed it; 0 if it did not.
struct StatedRefresh {
  Timestamp ts = 0;
  std::int64_t period = 0;
};

struct Cpu {
  CpuId id = 0;
  /// The kernel logs `cpu_max_frequency_limit` and `cpu_min_frequency_limit` for only one CPU of each.
  std::optional<std::uint32_t> cluster;
  std::optional<std::string> core_class;
  std::optional<std::int64_t> max_khz;
  /// Its speed at its highest clock, where the fastest core has 1024. Only if the trace states it.
  std::optional<std::int64_t> capacity;
  /// What its class rests on, as a `# zonetrace cpu:` line; or nothing.
  std::string stated_facts;
};

/// An app that is installed on the phone.
struct Package {
  StringId name = none;
  std::uint32_t uid = none;
  std::int64_t version = -1;
  bool debuggable = false;
};

/// How much a diagnostic bears on the answers.
enum class Harm { harmless, answers_may_be_wrong };

struct Diagnostic {
  std::string name;
  std::int64_t count = 0;
  Harm harm = Harm::harmless;
  std::string detail;
  /// What to do differently, if anything.
  std::string advice;

  /// It counts parts of the file that no table holds.
  bool tells_of_skipped_data() const;
};

/// A diagnostic's detail without the line of the file that it quotes, which may be anyone's.
inline std::string_view without_quote(std::string_view detail) {
  return detail.substr(0, detail.find(": \""));
}

/// The facts that tell of the recording and not of its file, and so are written with it and read back.
inline constexpr std::string_view recording_facts[] = {"scope",
                                                       "command",
                                                       "kernel",
                                                       "clock",
                                                       "time_unit",
                                                       "device",
                                                       "build",
                                                       "architecture",
                                                       "chip",
                                                       "sdk",
                                                       "cut",
                                                       "cpu_waits",
                                                       "cpu_time",
                                                       "core_classes_by",
                                                       "start_time",
                                                       "thread_ids",
                                                       "method_tracing",
                                                       "heap_dump",
                                                       "assumed_year",
                                                       "utc_offset",
                                                       "time_zone",
                                                       "boot_offset",
                                                       "realtime_offset",
                                                       "mono_offset",
                                                       "merged"};

class BaseNames;
struct HeldPayloads;

struct Model {
  StringPool strings;
  StringPool event_names;
  std::shared_ptr<const Payloads> payloads;

  std::vector<Process> processes;
  std::vector<Thread> threads;
  EventColumns events;
  std::vector<LossMark> loss_marks;
  /// A reader adds those that it is told of. settle_gaps() finds the rest, and makes the index.
  std::vector<Gap> gaps;
  GapIndex gap_index;
  SchedColumns sched;
  StateColumns states;
  std::vector<SliceTrack> slice_tracks;
  SliceColumns slices;
  /// For a slice of a whole process, the thread that ended it or, failing that, began it.
  FlatMap<RowId> async_threads;
  AppSliceColumns app_slices;
  ColumnArray<Flow> flows;
  std::vector<CounterTrack> counter_tracks;
  CounterColumns counters;
  Stacks stacks;
  SampleColumns samples;
  LogColumns log;
  std::vector<TimelineFrame> frame_timeline;
  std::vector<StatedRefresh> stated_refresh;
  std::vector<Cpu> cpus;
  std::vector<Package> packages;
  std::vector<std::pair<std::string, std::string>> metadata;
  std::vector<Diagnostic> diagnostics;
  /// The columns of the tables that are declared with TableSchema::of_records().
  std::vector<std::vector<std::int64_t>> records;
  /// The cells of rows that are on their way to the builder.
  std::vector<std::int64_t> staged_cells;

  /// The first and the last time in any table. Any table may be empty, `events` and `cpus` too.
  std::pair<Timestamp, Timestamp> span;

  Timestamp first_ts() const { return span.first; }
  Timestamp last_ts() const { return span.second; }
  /// As far as a row may reach: one that never ended reaches to the end of the trace.
  Interval reach_of(Timestamp ts, Duration dur) const {
    return {ts, dur.is_open() ? last_ts() : ts + dur.extent()};
  }
  Upid process_of(Utid utid) const { return utid == none ? none : threads[utid].upid; }
  Upid process_of(const SliceTrack& track) const {
    return track.utid == none ? track.upid : process_of(track.utid);
  }
  /// Of a CPU that the trace mentions.
  const Cpu& cpu(std::uint32_t id) const;
  const SliceTrack& slice_track(std::size_t slice) const { return slice_tracks[slices.track[slice]]; }
  const CounterTrack& counter_track(std::size_t sample) const {
    return counter_tracks[counters.track[sample]];
  }

  /// Empty if the recording does not say.
  std::string_view fact(std::string_view name) const;
  /// The first value for a name stands.
  void add_fact(std::string name, std::string value);
  /// A count of 0 is no news, and is left out.
  void add_diagnostic(Diagnostic diagnostic);
  bool has_diagnostic(std::string_view name) const;
  bool has_event(std::string_view name) const { return event_names.find(name) != none; }

  /// Once it has its threads.
  void count_threads_of_processes();
  /// For a model whose payloads are all given this way. The size is below 1 << PayloadRef::size_bits.
  PayloadRef hold_payload(std::string_view text);
  /// For a finished model. They are worked out on first use, by any thread.
  const BaseNames& base_names() const;

 private:
  std::shared_ptr<HeldPayloads> held_payloads_;
  mutable std::once_flag base_names_once_;
  mutable std::shared_ptr<const BaseNames> base_names_;
};

}  // namespace zonetrace::trace
