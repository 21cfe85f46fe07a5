#include <fmt/core.h>

#include <algorithm>

#include "runtime/text/quantities.hpp"
#include "trace/import/art/method_file.hpp"
#include "trace/import/builder/builder.hpp"
#include "trace/import/builder/time_order.hpp"
#include "trace/import/common/format.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace art {
namespace {

bool is_method_trace(std::string_view head) {
  if (head.starts_with("SLOW")) return head.size() > 5 && head[5] == '\0';
  return head.starts_with("*version\n") || head.starts_with("*version\r");
}

/// An old `adb shell` puts one or two returns before every line feed, those among the records too. Text with
/// such line ends before records that are intact has a bare line feed somewhere, or none at all.
void undo_added_returns(std::string& file) {
  const std::size_t first = file.find('\n');
  if (first == npos || first < 2 || file[first - 1] != '\r') return;
  const std::string_view ending = file[first - 2] == '\r' ? "\r\r\n" : "\r\n";
  for (std::size_t at = first; at != npos; at = file.find('\n', at + 1)) {
    if (!std::string_view(file).substr(0, at + 1).ends_with(ending)) return;
  }
  std::size_t kept = 0;
  for (const char c : file) {
    if (c == '\n') kept -= ending.size() - 1;
    file[kept++] = c;
  }
  file.resize(kept);
}

/// Pairs each thread's entries and exits, and hands them to the builder in time order.
class MethodTraceReader {
 public:
  MethodTraceReader(MethodFile& file, Model& model, const ReadSettings& settings)
      : file_(file), model_(model), settings_(settings), names_(file.methods.size(), none) {
    for (TracedThread& thread : file.threads) {
      if (!thread.records.empty()) threads_.push_back({.traced = &thread});
    }
  }

  void read(std::uint64_t file_size) {
    if (threads_.empty()) {
      throw Failure(file_.cut.empty() ? "this method trace holds no call; no traced code ran while it was on"
                                      : "no call could be read from this method trace: " + file_.cut);
    }
    identify_threads();
    RunMerger merger;
    std::vector<Stack*> of_run;
    for (std::uint32_t order = 0; Stack & thread : threads_) {
      of_run.resize(std::max<std::size_t>(of_run.size(), merger.next_run() + 1));
      of_run[merger.next_run()] = &thread;
      merger.add(advance(thread), order++);
    }
    std::uint64_t done = 0;
    for (RunMerger::Key first = merger.first(); first != RunMerger::no_run;) {
      Stack& thread = *of_run[RunMerger::run_of(first)];
      std::deque<Record>& records = thread.traced->records;
      add(thread, records.front());
      records.pop_front();
      if (records.empty() && may_lack_last_records())
        add_slice(thread, {.phase = app::Phase::end, .is_loss = true});
      first = records.empty() ? merger.end(first) : merger.advance(first, advance(thread));
      if (++done % (1 << 20) == 0) settings_.progress(file_size);
    }
    // What is still on a stack was there until tracing stopped.
    if (is_complete() && file_.summary.elapsed && file_.clock != Clock::thread_cpu)
      builder_.add_annotation(fmt::format("# zonetrace end: {}", file_.start + *file_.summary.elapsed));
    add_facts();
    add_diagnostics();
    builder_.finish({});
  }

 private:
  struct Stack {
    TracedThread* traced;
    std::int32_t tid = no_id;
    /// Of its next record.
    Timestamp ts = no_time;
    std::int64_t cpu = 0;
    std::vector<StringId> open;
  };

  bool is_complete() const { return file_.cut.empty() && !file_.summary.overflowed; }

  /// Since Android 14, each thread has a buffer of its own, and what had not left that is lost. Its open
  /// methods may then have ended long before the trace does.
  bool may_lack_last_records() const {
    return !is_complete() &&
           (file_.is_compact() || file_.is_streamed || (!has_kernel_ids_ && file_.summary.vm == "art"));
  }

  /// Dalvik numbers its threads from 1, and so does ART since 2023 (trace.cc, GetThreadEncoding). The
  /// kernel's 1 is init.
  void identify_threads() {
    has_kernel_ids_ = file_.is_compact() || std::ranges::count(file_.threads, 1U, &TracedThread::id) == 0;
    auto main = std::ranges::find(file_.threads, "main", &TracedThread::name);
    if (std::ranges::count(file_.threads, "main", &TracedThread::name) != 1) main = file_.threads.end();
    const bool has_main = main != file_.threads.end();
    pid_ =
        file_.summary.pid.value_or(has_kernel_ids_ && has_main ? static_cast<std::int32_t>(main->id) : no_id);
    pid_ = std::max(pid_, no_id);
    for (Stack& thread : threads_) {
      const bool is_main = has_main && thread.traced == &*main && pid_ != no_id;
      thread.tid = is_main ? pid_ : static_cast<std::int32_t>(thread.traced->id);
      if (!thread.traced->name.empty())
        builder_.state_name({pid_, thread.tid, model_.strings.intern(thread.traced->name)});
    }
    // The file does not name its process, and that is not called "main".
    if (pid_ != no_id) builder_.state_name({pid_, no_id, none});
  }

  /// Moves on to the thread's next record, and gives its time.
  Timestamp advance(Stack& thread) {
    const Record& record = thread.traced->records.front();
    const Timestamp ts = file_.start + (file_.clock == Clock::thread_cpu ? record.cpu : record.wall);
    if (thread.ts != no_time) {
      const std::int64_t step = ts - thread.ts;
      steps_back_ += step < 0 ? 1 : 0;
      longest_step_back_ = std::max(longest_step_back_, -step);
      ties_ += step == 0 ? 1 : 0;
      if (step > 0) shortest_step_ = std::min(shortest_step_, step);
      steps_ += step > 0 ? 1 : 0;
    }
    thread.cpu = std::max(thread.cpu, record.cpu);
    return thread.ts = std::max(thread.ts, ts);
  }

  StringId name_of(std::uint32_t method) {
    if (names_[method] != none) return names_[method];
    std::string name = name_of_method(file_.methods[method].line);
    if (name.empty()) {
      name = fmt::format("method_{:x}", file_.methods[method].id);
      ++unnamed_methods_;
    }
    return names_[method] = model_.strings.intern(name);
  }

  void add_slice(const Stack& thread, app::Slice slice) {
    if (file_.clock != Clock::wall) slice.set_cpu_time(thread.cpu);
    builder_.add({thread.ts, pid_, thread.tid, slice});
  }

  void add(Stack& thread, const Record& record) {
    constexpr std::ptrdiff_t most_searched = 256;
    std::vector<StringId>& open = thread.open;
    if (record.action == Action::enter) {
      open.push_back(name_of(record.method));
      return add_slice(thread, {.phase = app::Phase::begin, .name = open.back()});
    }
    unwinds_ += record.action == Action::unwind ? 1 : 0;
    // With nothing open, the method was on the stack when tracing began, and the builder counts that.
    if (open.empty()) return add_slice(thread, {.phase = app::Phase::end});
    // By name, because a default method has a copy, with an id of its own, in each class that inherits it.
    const auto outermost = open.rbegin() + std::min(std::ssize(open), most_searched);
    const auto entry =
        record.method == none ? open.rbegin() : std::find(open.rbegin(), outermost, name_of(record.method));
    if (entry == outermost) {
      ++missing_entries_;
      return;
    }
    missing_exits_ += entry - open.rbegin();
    for (std::ptrdiff_t ended = entry - open.rbegin() + 1; ended > 0; --ended, open.pop_back())
      add_slice(thread, {.phase = app::Phase::end});
  }

  /// No file says so. The sampler writes all that changed on a stack with one time, and then sleeps
  /// (trace.cc, CompareAndUpdateStackTrace), while some traced calls are always short.
  bool is_sampled() const {
    constexpr std::int64_t shortest_interval = 50'000;
    constexpr std::int64_t fewest_steps = 10;
    return file_.clock != Clock::thread_cpu && shortest_step_ >= shortest_interval &&
           steps_ >= fewest_steps && ties_ >= fewest_steps;
  }

  void add_facts() {
    // ART starts from the monotonic clock, and Dalvik from the time of day, which no uptime reaches.
    constexpr std::int64_t year_2001 = 1'000'000'000'000'000'000;
    model_.add_fact("format", "method trace");
    model_.add_fact("version", fmt::format("{}{}", file_.version, file_.is_streamed ? ", streamed" : ""));
    model_.add_fact("runtime", std::string(file_.summary.vm));
    model_.add_fact("clock", file_.clock == Clock::thread_cpu ? "thread_cpu"
                             : file_.start >= year_2001       ? "realtime"
                                                              : "mono");
    model_.add_fact("start_time", std::to_string(file_.start));
    model_.add_fact("thread_ids", has_kernel_ids_ ? "kernel" : "runtime");
    if (is_sampled()) model_.add_fact("method_tracing", "sampled");
  }

  void add_diagnostics() {
    using text::format_count;
    constexpr Harm warning = Harm::answers_may_be_wrong;
    constexpr std::int64_t harmless_step_back = 1'000'000;
    report_cut(model_, file_.cut);
    const Diagnostic diagnostics[] = {
        {"full_buffers", file_.summary.overflowed ? 1 : 0, warning,
         "the runtime's buffer filled up, and it recorded no call after that",
         "Give Debug.startMethodTracing a larger buffer, or record with 'am profile start --streaming'."},
        {"missing_exits", missing_exits_, warning,
         format_count(missing_exits_, "call") + " with no exit, each taken to end with its caller"},
        {"missing_entries", missing_entries_, warning,
         format_count(missing_entries_, "exit") + " from a method that was not on the stack, left out"},
        {"malformed_records", file_.blank_records, warning,
         format_count(file_.blank_records, "record") + " of no thread, left out"},
        {"wrapped_times", file_.may_lack_wraps ? 1 : 0, warning,
         "the trace outlasts its clock, which wraps every 71.6 minutes, so the calls of a thread that was "
         "silent "
         "for that long are placed too early"},
        {"out_of_order", steps_back_, longest_step_back_ > harmless_step_back ? warning : Harm::harmless,
         fmt::format("{} up to {} earlier than the last of the same thread, taken to have its time",
                     format_count(steps_back_, "record"), text::format_duration(longest_step_back_))},
        {"no_wall_clock", file_.clock == Clock::thread_cpu ? 1 : 0, Harm::harmless,
         "the times are each thread's own CPU time, so waits do not show and threads do not line up"},
        {"unnamed_methods", unnamed_methods_, Harm::harmless,
         format_count(unnamed_methods_, "method") + " that the file does not name, and so called by an id"},
        {"unwound_calls", unwinds_, Harm::harmless,
         format_count(unwinds_, "call") + " left by an exception"}};
    for (const Diagnostic& diagnostic : diagnostics) model_.add_diagnostic(diagnostic);
  }

  MethodFile& file_;
  Model& model_;
  const ReadSettings& settings_;
  Builder builder_{model_};
  /// By the index of a method.
  std::vector<StringId> names_;
  std::vector<Stack> threads_;
  std::int32_t pid_ = no_id;
  bool has_kernel_ids_ = true;
  /// From one record of a thread to its next.
  std::int64_t steps_ = 0;
  std::int64_t ties_ = 0;
  std::int64_t steps_back_ = 0;
  std::int64_t shortest_step_ = INT64_MAX;
  std::int64_t longest_step_back_ = 0;
  std::int64_t missing_exits_ = 0;
  std::int64_t missing_entries_ = 0;
  std::int64_t unnamed_methods_ = 0;
  std::int64_t unwinds_ = 0;
};

std::string whole_file(const TraceBytes& bytes) {
  // The largest buffer that the runtime takes is half of this, and slices are numbered in 32 bits.
  constexpr std::uint64_t largest_file = std::uint64_t{4} << 30;
  if (!bytes.plain_file || bytes.plain_file->size() > largest_file) {
    return bytes.stream->read_all(std::min(largest_file, bytes.settings.size_limit.most_bytes()),
                                  "the method trace");
  }
  std::string whole(bytes.plain_file->size().value_or(0), '\0');
  bytes.plain_file->read_at(0, whole.data(), whole.size());
  return whole;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): every Format has this signature
std::unique_ptr<Model> read_method_trace(TraceBytes bytes) {
  std::string whole = whole_file(bytes);
  undo_added_returns(whole);
  MethodFile file = read_method_file(whole);
  if (!bytes.containers.cut.empty()) file.cut = bytes.containers.cut;
  auto model = std::make_unique<Model>();
  std::make_unique<MethodTraceReader>(file, *model, bytes.settings)->read(whole.size());
  return model;
}

}  // namespace
}  // namespace art

const Format method_trace_format{art::is_method_trace, art::read_method_trace};

}  // namespace zonetrace::trace
