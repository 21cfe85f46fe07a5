#include "trace/import/text/side_lines.hpp"

#include <fmt/format.h>

#include "runtime/cpu/core_facts_text.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/import/common/format.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

using text::format_count;

/// Also true of a notice of loss behind some prefix.
bool may_be_trace_data(std::string_view line) {
  return looks_like_an_event(line) || (contains(line, "CPU:") && contains(line, " EVENTS"));
}

/// What atrace, adb, hitrace and the kernel print around the events.
bool is_recorder_chatter(std::string_view line) {
  for (const std::string_view start :
       {"capturing trace", "* daemon ", "var linuxperfdata", "(ftrace buffer empty)"}) {
    if (starts_with_any_case(line, start)) return true;
  }
  return line == "done" || line.find_first_not_of("-=") == npos;
}

/// The CPU of a line that would be an event but for that number.
std::optional<std::string_view> cpu_past_limit(std::string_view line) {
  for (std::size_t open = line.find('['); open != npos; open = line.find('[', open + 1)) {
    std::string_view rest = line.substr(open + 1);
    const std::string_view cpu = take_until(rest, ']');
    if (!all_digits(cpu) || to_integer<std::uint32_t>(cpu).value_or(cpu_limit) < cpu_limit) continue;
    return read_line_head(fmt::format("{}[0]{}", line.substr(0, open), rest)) ? std::optional(cpu)
                                                                              : std::nullopt;
  }
  return std::nullopt;
}

std::string cpu_list(const std::set<CpuId>& cpus) {
  return fmt::format("CPU{} {}", cpus.size() == 1 ? "" : "s", fmt::join(cpus, ", "));
}

}  // namespace

bool is_paste_debris(std::string_view line) {
  if (may_be_trace_data(line)) return false;
  if (line.starts_with("```") || line.starts_with("^C") || line.starts_with("PS ") || line == "\x1a")
    return true;
  const std::size_t sign = line.find_first_of("$#%>");
  if (sign == npos) return false;
  const std::string_view place = line.substr(0, sign);
  if (place.size() > 2 && place.substr(1).starts_with(":\\")) return true;
  if (contains(place, "=") || (sign + 1 < line.size() && line[sign + 1] != ' ')) return false;
  const bool one_word = !contains(trim(place), " ") && (line[sign] == '$' || line[sign] == '#');
  return place.empty() || one_word || place.find_first_of("@~") != npos || contains(place, ":/");
}

void SideLineReader::Tally::add(std::int64_t line, std::string_view text) {
  if (count++ != 0) return;
  constexpr std::size_t longest_quote = 120;
  first_line = line;
  first = fmt::format("line {}: \"{}{}\"", line, text.substr(0, longest_quote),
                      text.size() > longest_quote ? "..." : "");
}

void SideLineReader::read(const Batch& batch) {
  std::span<const Event> unseen = batch.events;
  for (const SideLine& side : batch.side_lines) {
    read_line(side);
    if (!starts_with_any_case(trim_front(side.text), "# tracer:")) continue;
    const std::size_t later = batch.events.size() - std::min(side.events_before, batch.events.size());
    find_holes(unseen.first(unseen.size() - later));
    unseen = unseen.last(later);
    after_header_ = true;
  }
  find_holes(unseen);
  lines_ += batch.lines;
  events_ += static_cast<std::int64_t>(batch.events.size());
  stack_lines_ += batch.stack_lines;
  function_lines_ += batch.function_lines;
  has_ticks_ = has_ticks_ || batch.has_ticks;
}

// Each dump of the kernel's buffers has a header, and tracing was off between two of them.
void SideLineReader::find_holes(std::span<const Event> events) {
  const auto is_timed = [](const Event& event) { return event.ts != no_time; };
  const auto first = std::ranges::find_if(events, is_timed);
  if (first == events.end()) return;
  if (std::exchange(after_header_, false) && last_ts_ != no_time) builder_.add_hole({last_ts_, first->ts});
  last_ts_ = std::find_if(events.rbegin(), events.rend(), is_timed)->ts;
}

void SideLineReader::read_line(const SideLine& side) {
  const std::int64_t number = lines_ + side.line + 1;
  const std::string_view line = trim(side.text);
  if (side.kind == SideLine::Kind::too_long) {
    throw Failure(
        fmt::format("line {} is longer than 1 MiB, which is the limit; no trace has such lines", number));
  }
  if (side.kind == SideLine::Kind::malformed) return malformed_.add(number, line);
  if (const auto loss = side.kind == SideLine::Kind::gap ? read_loss_notice(line) : std::nullopt) {
    gaps_.add(number, line);
    cpus_with_gaps_.insert(loss->cpu);
    lost_in_gaps_ += loss->events.value_or(1);
    uncounted_gap_ = uncounted_gap_ || !loss->events;
    return;
  }
  if (builder_.add_annotation(line)) return;
  if (cpu::core_facts_fields(line)) return bad_cpu_facts_.add(number, line);
  const std::string_view message = trim_front(without_kernel_log_prefix(line));
  if (follow_dump(message) || read_header(message) || is_recorder_chatter(message) || listing_.read(line))
    return;
  if (dump_ == Dump::closed && message.size() < line.size() && !may_be_trace_data(line)) {
    ++log_lines_;
    return;
  }

  if (const auto cpu = cpu_past_limit(line))
    throw Failure(fmt::format("line {} has CPU {}, and the limit is 8,191; if the line is damaged, remove it",
                              number, *cpu));
  const bool before_events = events_ == 0 && side.events_before == 0;
  if (before_events && !may_be_trace_data(line)) {
    (is_paste_debris(line) ? prompts_ : title_).add(number, line);
  } else if (!is_paste_debris(line)) {
    (side.kind == SideLine::Kind::cut_off ? cut_line_ : unparsed_).add(number, line);
  }
}

// ftrace_dump() announces itself, and prints a line of dashes above its events and another below them.
bool SideLineReader::follow_dump(std::string_view message) {
  if (starts_with_any_case(message, "dumping ftrace buffer")) {
    dump_ = Dump::announced;
    log_lines_ += std::exchange(title_, {}).count;
    return true;
  }
  if (!message.starts_with("---") || message.find_first_not_of('-') != npos) return false;
  if (dump_ != Dump::absent) dump_ = dump_ == Dump::announced ? Dump::open : Dump::closed;
  return true;
}

bool SideLineReader::read_header(std::string_view line) {
  if (line.starts_with('#'))
    return read_comment(trim(line.substr(std::min(line.find_first_not_of('#'), line.size()))));
  if (line.size() == 6 && starts_with_any_case(line, "trace:")) {
    format_ = "atrace";
    return has_header_ = true;
  }
  if (starts_with_any_case(line, "cpus=")) {
    const auto cpus = std::min(to_integer<std::uint32_t>(line.substr(5)).value_or(0), cpu_limit);
    for (std::uint32_t cpu = 0; cpu < cpus; ++cpu) builder_.add_cpu(static_cast<CpuId>(cpu));
    format_ = "trace-cmd report";
    return has_header_ = true;
  }
  return starts_with_any_case(line, "version = ") ||
         (line.starts_with("CPU ") && line.ends_with(" is empty"));
}

bool SideLineReader::read_comment(std::string_view comment) {
  const std::string lower = cpu::lower_case(comment);
  std::string_view rest = lower;
  if (rest == "trace:") {
    format_ = "bytrace";
  } else if (skip_prefix(rest, "tracer:")) {
    model_.add_fact("tracer", std::string(trim(rest)));
    has_header_ = true;
  } else if (skip_prefix(rest, "clock_type=")) {
    model_.add_fact("clock", std::string(rest));
  } else if (const std::size_t on = rest.find(" on "); contains(rest, " latency trace v") && on != npos) {
    model_.add_fact("kernel", std::string(comment.substr(on + 4)));
  } else if (skip_prefix(rest, "entries-in-buffer/entries-written: ")) {
    const std::int64_t kept = take_integer<std::uint32_t>(rest).value_or(0);
    const auto written =
        skip_prefix(rest, "/") ? to_integer<std::int64_t>(take_word(rest).substr(0, 15)) : kept;
    // Perfetto's converter writes this number above any trace.
    constexpr std::int64_t made_up = 30624;
    if (kept != made_up) promised_events_ += kept;
    overwritten_ += std::max(written.value_or(kept), kept) - kept;
  } else if (skip_prefix(rest, "cpu ") && contains(rest, " buffer started")) {
    if (const auto cpu = take_integer<CpuId>(rest)) late_cpus_.insert(*cpu);
  }
  return true;
}

void SideLineReader::refuse(const ContainerReport& containers) const {
  if (!containers.cut.empty()) throw Failure("no events could be read: " + containers.cut);
  if (function_lines_ > 0) {
    throw Failure(
        "no events, only lines of the function tracer; put '# tracer: function' above them to read those");
  }
  for (const Tally* damaged : {&unparsed_, &cut_line_}) {
    if (damaged->count > 0) throw Failure("no events could be read; the first try was " + damaged->first);
  }
  const std::string quote = title_.count > 0 ? "; " + title_.first : "";
  if (has_header_) {
    throw Failure(
        "no events: the recording has a header and caught nothing; enable some, as in 'atrace sched gfx'" +
        quote);
  }
  if (title_.count == 0 && prompts_.count > 0) throw NoTrace("this is text, but no trace; " + prompts_.first);
  if (title_.count == 0)
    throw Failure(lines_ == 0 ? "the file is empty" : "no events, only blank lines or comments");
  throw NoTrace("this is text, but no trace" + quote);
}

void SideLineReader::report_losses() {
  const std::string larger_buffer =
      "Record with a larger buffer (atrace -b KB, or buffer_size_kb) or fewer events.";
  const std::string covered = text::format_timestamp(builder_.all_cpus_seen_from());
  builder_.lost_edges().start = overwritten_ > 0 || !late_cpus_.empty();
  std::string detail;
  if (overwritten_ > 0) {
    detail = fmt::format("{} overwritten before the trace was read; all CPUs are covered from {}",
                         format_count(overwritten_, "event"), covered);
  }
  if (gaps_.count > 0) {
    detail += fmt::format("{}{}{} lost in {} on {}, first at line {}", detail.empty() ? "" : "; ",
                          uncounted_gap_ ? "at least " : "", format_count(lost_in_gaps_, "event"),
                          format_count(gaps_.count, "gap"), cpu_list(cpus_with_gaps_), gaps_.first_line);
  }
  model_.add_diagnostic(
      {"lost_events", overwritten_ + lost_in_gaps_, Harm::answers_may_be_wrong, detail, larger_buffer});
  model_.add_diagnostic({"late_cpus", static_cast<std::int64_t>(late_cpus_.size()),
                         Harm::answers_may_be_wrong,
                         fmt::format("the events of {} start late; all CPUs are covered from {}",
                                     cpu_list(late_cpus_), covered),
                         larger_buffer});

  const std::int64_t present = events_ + stack_lines_ + function_lines_ + unparsed_.count + cut_line_.count;
  model_.add_diagnostic({"missing_events", promised_events_ - present, Harm::answers_may_be_wrong,
                         fmt::format("the header promises {}, and the file holds {}",
                                     format_count(promised_events_, "event"), format_count(present)),
                         "The file was shortened; use the whole recording if you have it."});
}

void SideLineReader::report_unread_lines(const ContainerReport& containers) {
  std::string cut = containers.cut;
  if (cut.empty() && cut_line_.count > 0) cut = "the file stops in the middle of " + cut_line_.first;
  report_cut(model_, cut);
  model_.add_diagnostic(
      {"unparsed_lines", unparsed_.count, Harm::answers_may_be_wrong,
       fmt::format("{} could not be read, first {}", format_count(unparsed_.count, "line"), unparsed_.first),
       "Other output may be mixed into the trace; record to a file of its own."});
  model_.add_diagnostic({"malformed_events", malformed_.count, Harm::answers_may_be_wrong,
                         fmt::format("{} with fields missing, kept only in the event table, first {}",
                                     format_count(malformed_.count, "event"), malformed_.first)});
  model_.add_diagnostic({"malformed_cpu_facts", bad_cpu_facts_.count, Harm::answers_may_be_wrong,
                         fmt::format("{} about a CPU could not be read, first {}",
                                     format_count(bad_cpu_facts_.count, "comment"), bad_cpu_facts_.first),
                         "Core classes may be off; 'zonetrace cpu --trace-header' writes these comments."});
  model_.add_diagnostic(
      {"log_lines", log_lines_, Harm::harmless,
       format_count(log_lines_, "line") + " of the kernel's log around its dump of the trace"});
  model_.add_diagnostic({"stack_lines", stack_lines_, Harm::harmless,
                         format_count(stack_lines_, "line") + " of call stacks, which no table holds"});
  model_.add_diagnostic(
      {"function_lines", function_lines_, Harm::harmless,
       format_count(function_lines_, "line") + " of the function tracer, which no table holds",
       "Under a '# tracer: function' header they become events."});
}

void SideLineReader::finish(const ContainerReport& containers) {
  if (std::ranges::count(containers.layers, "atrace -z") != 0) format_ = "atrace";
  if (std::ranges::count(containers.layers, "systrace HTML") != 0) format_ = "systrace";
  model_.metadata.emplace(model_.metadata.begin(), "format", format_);
  constexpr std::int64_t longest_title = 20;
  if (title_.count > longest_title) {
    title_.count += unparsed_.count;
    unparsed_ = title_;
  }
  if (has_ticks_) model_.add_fact("time_unit", "ticks");
  model_.add_diagnostic({"clock_in_ticks", has_ticks_ ? 1 : 0, Harm::answers_may_be_wrong,
                         "the clock counts ticks of unknown length, which are shown as nanoseconds",
                         "Record with the trace_clock boot or mono."});
  report_losses();
  report_unread_lines(containers);
}

}  // namespace zonetrace::trace
