#include <algorithm>
#include <map>

#include "runtime/text/quantities.hpp"
#include "trace/import/perf_script/perf_lines.hpp"
#include "trace/import/text/line_import.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace perf_script {
namespace {

bool is_indented(std::string_view line) { return !line.empty() && is_blank(line.front()); }

/// Such a frame is known for one wherever it stands.
bool names_a_file(const std::optional<Frame>& frame) {
  return frame && (frame->module.starts_with('/') || frame->module.starts_with('['));
}

bool recognises(std::string_view head) {
  if (contains(head, "\n# captured on") && contains(head, "\n# perf version")) return true;
  bool follows_header = false;
  while (!head.empty()) {
    const std::string_view line = trim_back(take_until(head, '\n'));
    if (line.starts_with('#')) continue;
    const auto header = read_header(line);
    if (header && header->has_id_column && (!header->event.empty() || header->period != 0)) return true;
    if (read_line_head(line)) return false;
    if (header && header->has_id_column && read_frame(header->rest)) return true;
    if (is_padded_frame(line) && (line.starts_with('\t') || follows_header)) return true;
    if ((is_padded_frame(line) || follows_header) && names_a_file(read_frame(line))) return true;
    const auto timeless = read_plain_header_without_time(line);
    if (timeless && names_a_file(read_only_frame(timeless->rest))) return true;
    follows_header = timeless.has_value();
  }
  return false;
}

/// A record is a header line and the frames below it, innermost first.
class Reader {
 public:
  explicit Reader(TraceBytes& bytes) : containers_(bytes.containers), import_(bytes) {}

  std::unique_ptr<Model> read() {
    while (const auto line = import_.next_line()) read_line(*line);
    // perf ends each stack with an empty line. One that is cut off lacks its callers, and would mislead.
    const bool lacks_stack = record_ && frames_.empty() && last_had_stack_ && !import_.line_is_whole();
    if ((lacks_stack || lacks_callers()) && containers_.cut.empty())
      containers_.cut = "the file stops within its last sample";
    if (!containers_.cut.empty() && (last_had_stack_ || !frames_.empty())) record_.reset();
    close_record();
    report();

    std::vector<ListedTask> listing;
    for (const auto& [tid, task] : tasks_) {
      listing.push_back(task);
      if (tid <= 0) import_.builder().state_name(task);
    }
    return import_.finish("perf script", std::move(events_), std::move(samples_), listing);
  }

 private:
  Model& model() { return import_.model(); }
  StringId intern(std::string_view text) { return text.empty() ? none : model().strings.intern(text); }

  /// Pasted text has no last empty line either, so the stack must also end where all others went on.
  bool lacks_callers() {
    if (!record_ || frames_.empty() || frames_.back().function == none) return false;
    bool was_called = false;
    for (StackId id = 0; id < model().stacks.size(); ++id) {
      const StackFrame& frame = model().stacks[id];
      if (frame.function != frames_.back().function) continue;
      if (frame.caller == none) return false;
      was_called = true;
    }
    return was_called;
  }

  void read_line(std::string_view line) {
    if (line.empty()) return read_empty_line();
    // A header may start with a name such as `cc1`, which reads as an address too.
    const auto header = line.starts_with('#') ? std::nullopt : read_header(line);
    if (header) {
      close_record();
      header_line_ = line;
      return open_record(*read_header(header_line_));
    }
    if (line == "PERF_RECORD_FINISHED_ROUND" || line == "PERF_RECORD_FINISHED_INIT") {
      ++skipped_records_;
      return;
    }
    if (!has_times_ && !line.starts_with('#') && read_timeless_header(line)) return;
    // Pasted text may have lost its indentation.
    if ((is_indented(line) || names_a_file(read_frame(line))) && read_below_header(line)) return;
    close_record();
    // `-F +srccode` prints its line after the empty one.
    if (line.starts_with('|') && is_annotation(line)) return;
    if (line.starts_with('#')) {
      read_fact(line);
    } else if (import_.line_is_whole() && !has_times_ && !has_plain_headers_ && !is_indented(line)) {
      return hold_as_header(line);
    }
    import_.set_aside();
  }

  void read_empty_line() {
    // A sample whose stack could not be walked has no frames, but it names a known thread.
    if (may_be_header_ && names_tasks_) {
      const Header header = read_header_without_time(header_line_);
      const bool is_known = header.has_id_column || made_up_tids_.contains(intern(header.comm));
      if (is_known) open_held_header();
    }
    close_record();
  }

  bool read_timeless_header(std::string_view line) {
    const auto header = is_padded_frame(line) ? std::nullopt : read_plain_header_without_time(line);
    if (!header) return false;
    close_record();
    hold_as_header(line);
    if (has_plain_headers_ || names_a_file(read_only_frame(header->rest))) open_held_header();
    return true;
  }

  /// Only the next line tells whether this one is a header.
  void hold_as_header(std::string_view line) {
    header_line_ = line;
    may_be_header_ = true;
  }

  void open_held_header() {
    may_be_header_ = false;
    const auto plain = read_plain_header_without_time(header_line_);
    has_plain_headers_ = has_plain_headers_ || plain;
    open_record(plain ? *plain : read_header_without_time(header_line_));
  }

  bool read_below_header(std::string_view line) {
    if (record_ && in_tracing_data_) {
      const std::size_t colon = line.find(" :");
      if (colon == npos) return false;
      payload_.append(payload_.empty() ? "" : " ").append(trim(line.substr(0, colon)));
      payload_.append("=").append(trim(line.substr(colon + 2)));
      return true;
    }
    // simpleperf lists a tracepoint's fields below its stack.
    if (record_ && trim_front(line) == "tracing data:") return in_tracing_data_ = true;
    const auto frame = read_frame(line);
    if (!(frame && frame->has_module_column) && is_annotation(line)) return record_.has_value();
    if (!frame) return false;
    if (may_be_header_) open_held_header();
    // `-F ip,sym` leaves the header line empty.
    if (!record_ && !has_times_ && !names_tasks_ && is_padded_frame(line)) open_record({});
    if (!record_) return false;
    if (!import_.line_is_whole() && frames_name_modules_ && !frame->has_module_column) {
      record_.reset();
      return false;
    }
    frames_name_modules_ = frame->has_module_column;
    frame_bytes_ += line.size();
    add_frame(*frame);
    return true;
  }

  void add_frame(const Frame& frame) {
    frames_.push_back({none, intern(frame.function), intern(frame.module)});
    if (frame.inlined) return;
    // An inlined function is printed with no file (sample__fprintf_callchain), and lies in that of the next.
    for (; placed_frames_ < frames_.size(); ++placed_frames_)
      frames_[placed_frames_].module = frames_.back().module;
  }

  void read_fact(std::string_view line) {
    constexpr std::pair<std::string_view, const char*> facts[] = {{"# os release : ", "kernel"},
                                                                  {"# kernel_version : ", "kernel"},
                                                                  {"# arch : ", "architecture"},
                                                                  {"# cpudesc : ", "chip"}};
    for (const auto& [label, name] : facts) {
      if (skip_prefix(line, label)) return model().add_fact(name, std::string(line));
    }
    // simpleperf writes `# clockid : monotonic`, and perf `# clockid: monotonic (1)`.
    if (!skip_prefix(line, "# clockid : ") && !skip_prefix(line, "# clockid: ")) return;
    const std::string_view clock = take_word(line);
    model().add_fact("clock", clock == "monotonic"       ? "mono"
                              : clock == "monotonic_raw" ? "mono_raw"
                              : clock == "boottime"      ? "boot"
                                                         : std::string(clock));
  }

  void open_record(const Header& header) {
    import_.note_record();
    has_times_ = has_times_ || header.ts != no_time;
    if (header.rest.starts_with("PERF_RECORD_")) return read_perf_record(header);
    if (!import_.line_is_whole() && header.event.empty() && names_events_) return import_.set_aside();
    names_events_ = !header.event.empty();
    names_tasks_ = names_tasks_ || header.has_id_column || !header.comm.empty();
    record_ = header;
    if (header.ts == no_time) record_->ts = 0;
    if (!header.has_id_column) record_->tid = made_up_tid(header.comm);
    if (!header.comm.empty() && record_->tid != no_id)
      name_task({header.pid, record_->tid, intern(header.comm)});
    if (header.is_tracepoint && !header.rest.empty() && !add_event(header.rest))
      import_.set_aside(SideLine::Kind::malformed);
  }

  void name_task(const ListedTask& task) {
    ListedTask& known = tasks_.try_emplace(task.tid, task).first->second;
    known.name = task.name;
    if (task.pid != no_id) known.pid = task.pid;
  }

  /// Without ids, threads are told apart by their names.
  std::int32_t made_up_tid(std::string_view comm) {
    const auto next = no_id - 1 - static_cast<std::int32_t>(made_up_tids_.size());
    return made_up_tids_.try_emplace(intern(comm), next).first->second;
  }

  void read_perf_record(const Header& header) {
    std::string_view rest = header.rest;
    const std::string_view kind = take_word(rest);
    if (kind.starts_with("PERF_RECORD_LOST")) {
      lost_ += skip_prefix(rest, "lost ") ? to_integer<std::uint32_t>(rest).value_or(1) : 1;
      if (header.cpu != none)
        events_.push_back({.ts = header.ts, .cpu = static_cast<CpuId>(header.cpu), .detail = event::Gap{}});
    } else if (kind.starts_with("PERF_RECORD_COMM")) {
      skip_prefix(rest, "exec: ");
      std::string_view ids = take_after_last(rest, ":").value_or("");
      const auto pid = to_integer<std::int32_t>(take_until(ids, '/'));
      const auto tid = to_integer<std::int32_t>(ids);
      if (pid && tid && *pid > 0 && *tid > 0) name_task({*pid, *tid, intern(rest)});
    } else {
      ++skipped_records_;
    }
  }

  bool add_event(std::string_view payload) {
    Header& header = *record_;
    Event event{.ts = header.ts,
                .task = {header.tid, header.tid == 0 ? none : intern(header.comm)},
                .tgid = header.pid,
                .cpu = static_cast<CpuId>(header.cpu == none ? 0 : header.cpu),
                .context = Context::unknown};
    bool decoded = true;
    if (header.cpu == none) {
      import_.describe(event, header.event, payload);
      ++without_cpu_;
    } else {
      decoded = import_.decode(event, header.event, payload);
    }
    // A thread that is exiting has no id any more, but its last switch still tells it.
    if (const auto* change = std::get_if<event::Switch>(&event.detail); change != nullptr && header.tid < 0) {
      event.task = change->prev;
      header.tid = change->prev.tid;
    }
    if (decoded || import_.line_is_whole()) events_.push_back(event);
    return decoded;
  }

  void close_record() {
    if (record_) {
      last_had_stack_ = !frames_.empty();
      if (!payload_.empty() && !add_event(payload_)) ++incomplete_events_;
      const bool is_event = record_->is_tracepoint && !(record_->rest.empty() && payload_.empty());
      if (last_had_stack_ || !is_event) add_sample();
    }
    if (may_be_header_ && !samples_.empty()) ++stray_lines_since_sample_;
    record_.reset();
    frames_.clear();
    payload_.clear();
    placed_frames_ = frame_bytes_ = 0;
    in_tracing_data_ = may_be_header_ = false;
  }

  void add_sample() {
    stray_lines_ += std::exchange(stray_lines_since_sample_, 0);
    if (const auto frame = frames_.empty() ? read_only_frame(record_->rest) : std::nullopt) add_frame(*frame);
    const std::size_t stacks_known = model().stacks.size();
    StackId stack = none;
    for (std::size_t i = frames_.size(); i-- > 0;)
      stack = model().stacks.intern({stack, frames_[i].function, frames_[i].module});
    if (model().stacks.size() == stacks_known) containers_.size_limit.count_not_kept(frame_bytes_);
    samples_.push_back({record_->ts, record_->pid, record_->tid,
                        app::Sample{stack, record_->cpu, intern(record_->event), record_->period}});
  }

  void report() {
    using text::format_count;
    model().add_diagnostic({"lost_events", lost_, Harm::answers_may_be_wrong,
                            "perf lost " + format_count(lost_, "record"),
                            "Record with a larger buffer (perf record -m) or a lower rate."});
    model().add_diagnostic(
        {"events_without_cpu", without_cpu_, Harm::answers_may_be_wrong,
         format_count(without_cpu_, "tracepoint") + " with no CPU, kept only in the event table, under CPU 0",
         "Print them with perf script -F +cpu."});
    model().add_diagnostic({"no_timestamps", has_times_ ? 0 : std::ssize(samples_), Harm::harmless,
                            "the samples have no times, so all stand at 0",
                            "Print them with perf script -F +time."});
    model().add_diagnostic({"malformed_records", stray_lines_ + incomplete_events_,
                            Harm::answers_may_be_wrong,
                            format_count(stray_lines_ + incomplete_events_, "record") +
                                " with no stack below its header, or with fields missing"});
    model().add_diagnostic({"skipped_records", skipped_records_, Harm::harmless,
                            format_count(skipped_records_, "PERF_RECORD line") + ", which no table holds"});
  }

  ContainerReport& containers_;
  LineImport import_;
  std::vector<Event> events_;
  std::vector<AppEvent> samples_;
  std::map<std::int32_t, ListedTask> tasks_;
  std::map<StringId, std::int32_t> made_up_tids_;

  std::string header_line_;
  /// Its text lies in `header_line_`.
  std::optional<Header> record_;
  std::vector<StackFrame> frames_;
  std::size_t placed_frames_ = 0;
  std::size_t frame_bytes_ = 0;
  std::string payload_;
  bool in_tracing_data_ = false;
  bool may_be_header_ = false;

  // What the records so far were like, which tells a whole last line from one that is cut off.
  bool has_times_ = false;
  bool has_plain_headers_ = false;
  bool names_events_ = false;
  bool names_tasks_ = false;
  bool last_had_stack_ = false;
  bool frames_name_modules_ = false;

  std::int64_t lost_ = 0;
  std::int64_t without_cpu_ = 0;
  std::int64_t skipped_records_ = 0;
  std::int64_t incomplete_events_ = 0;
  /// Lines that were held as headers in vain. Before the first sample and after the last, they are prompts.
  std::int64_t stray_lines_ = 0;
  std::int64_t stray_lines_since_sample_ = 0;
};

}  // namespace
}  // namespace perf_script

const Format perf_script_format{perf_script::recognises,
                                [](TraceBytes bytes) { return perf_script::Reader(bytes).read(); }, true};

}  // namespace zonetrace::trace
