#include "trace/import/text/window_parser.hpp"

#include <algorithm>
#include <bit>

#include "trace/import/text/fraction.hpp"
#include "trace/import/text/payload_decoder.hpp"
#include "trace/kernel/markers.hpp"
#include "trace/model/prefetch.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {

/// Were it local to this file, GCC would inline its vector's growth into push_back(), and that into nothing.
struct UndecodedEvent {
  std::uint32_t event;
  std::uint32_t line;
};

namespace {

/// Sets `ends` to the offset of every line feed, and says how many there are.
std::size_t find_line_ends(std::string_view text, std::vector<std::uint32_t>& ends) {
  constexpr std::size_t stretch = 4096;
  std::size_t count = 0;
  for (std::size_t start = 0; start < text.size(); start += stretch) {
    if (count + stretch >= ends.size()) ends.resize(2 * (count + stretch));
    std::uint32_t* const found = ends.data();
    const std::size_t stop = std::min(start + stretch, text.size());
    for (std::size_t base = start; base < stop; base += scan::block) {
      std::uint64_t mask = scan::Chosen::matches<4>(text.data() + base, '\n');
      // Most blocks hold one line end or none, and which of the two cannot be predicted: write one
      // regardless, and count it by arithmetic that compilers do not turn into a branch.
      do {
        found[count] =
            static_cast<std::uint32_t>(base + static_cast<unsigned>(std::countr_zero(mask | 1ULL << 63)));
        count += (mask | (0 - mask)) >> 63;
        mask &= mask - 1;
      } while (mask != 0);
    }
  }
  while (count > 0 && ends[count - 1] >= text.size()) --count;
  return count;
}

/// trace-cmd pads event names, by a number of spaces that a loop would not predict.
[[gnu::always_inline]] inline std::string_view without_padding(std::string_view text) {
  if (text.size() > 1 && text[1] == ' ') {
    const auto spaces = static_cast<std::size_t>(std::countr_one(scan::Chosen::matches<2>(text.data(), ' ')));
    text.remove_prefix(std::min(spaces, text.size()));
  }
  return trim_front(text);
}

/// Without blanks, or the `\n\` that text copied out of an old systrace page still has.
[[gnu::always_inline]] inline std::string_view without_line_end(std::string_view line) {
  if (line.empty() || (!is_blank(line.back()) && line.back() != '\\' && line.back() != ';')) [[likely]] {
    return line;
  }
  line = trim_back(line);
  return skip_suffix(line, "\\n\\") || skip_suffix(line, "\\n\";") ? trim_back(line) : line;
}

/// After the function that wrote a line, the option sym-offset prints its module and sym-addr its address:
/// `tracing_mark_write+0x8c/0x1a0 [msm_drm] <ffffffff8123a4c0>`.
std::string_view without_module_and_address(std::string_view symbol) {
  if (symbol.ends_with('>')) take_after_last(symbol, " <");
  if (symbol.ends_with(']')) take_after_last(symbol, " [");
  return symbol;
}

class LineParser {
 public:
  LineParser(Model& model, bool keep_functions) : model_(model), keep_functions_(keep_functions) {}

  void operator()(const Window& window, Batch& batch) {
    window_ = &window;
    batch_ = &batch;
    batch.events.clear();
    batch.side_lines.clear();
    batch.lines = batch.stack_lines = batch.function_lines = 0;
    batch.has_ticks = false;

    whole_lines_ = find_line_ends(window.text, line_ends_);
    std::size_t start = 0;
    for (; start < window.text.size(); ++batch.lines) {
      const std::size_t end = batch.lines < whole_lines_ ? line_ends_[batch.lines] : window.text.size();
      parse_line({window.text.data() + start, end - start});
      start = end + 1;
    }
    decode_payloads();
  }

 private:
  struct KnownTask {
    Task task{no_id, none};
    std::int32_t tgid = no_id;
  };

  struct EventKind {
    std::uint16_t id = 0;
    /// Its EventType::index.
    std::uint16_t type = 0;
    bool plain = false;
  };

  enum class Outcome { event, skipped, no_event };

  /// By a payload's first letter, which tells the kinds of marker apart.
  static constexpr std::size_t groups_per_type = 8;

  [[gnu::always_inline]] void parse_line(std::string_view line) {
    if (line.size() > line_size_limit) [[unlikely]] {
      return batch_->set_aside(SideLine::Kind::too_long, line, batch_->lines);
    }
    line = without_line_end(line);
    Event& event = batch_->events.emplace_back();
    prefetch_to_write_past(&event);
    std::string_view body = line;
    const bool has_head = take_usual_head(body, event) || take_any_head(body, event);
    const Outcome outcome = has_head       ? read_body(body, event)
                            : body.empty() ? Outcome::skipped
                                           : Outcome::no_event;
    if (outcome == Outcome::event) [[likely]] {
      return;
    }
    batch_->events.pop_back();
    if (outcome != Outcome::skipped) read_other_line(line, batch_->lines);
  }

  bool find_anchors(std::string_view line) {
    const std::size_t bracket = scan::first(line.data(), '[');
    if (bracket >= line.size() || bracket == scan::block) return false;
    const std::size_t colon = scan::first<3>(line.data() + bracket, ':');
    if (colon < fraction::nano_size || colon == scan::block || bracket + colon >= line.size()) return false;
    const std::size_t end = bracket + colon + 1;
    bracket_ = bracket;
    fraction_size_ = line[end - fraction::micro_size] == '.' ? fraction::micro_size : fraction::nano_size;
    point_ = end - fraction_size_;
    return fraction::stands_at(line.data() + point_, fraction_size_);
  }

  // Nearly every line is `TASK [CPU] FLAGS SECONDS.dddddd:`, in the same columns as the line before. Its
  // first two parts repeat, and go to the same readers as any other line's, once each.
  [[gnu::always_inline]] bool take_usual_head(std::string_view& line, Event& event) {
    const bool as_before = point_ + fraction_size_ <= line.size() && line[bracket_] == '[' &&
                           fraction::stands_at(line.data() + point_, fraction_size_);
    if (!as_before && !find_anchors(line)) return false;

    const Stamp& stamp =
        stamps_.get({line.data() + bracket_, point_ - bracket_}, [](std::string_view seconds) {
          // With the largest fraction, so that the check for overflow covers every line of this second.
          constexpr std::string_view largest = ".999999999:";
          std::array<char, scan::block + largest.size()> buffer;
          const std::size_t size = seconds.copy(buffer.data(), scan::block);
          std::string_view text(buffer.data(), size + largest.copy(buffer.data() + size, largest.size()));
          const auto whole = take_stamp(text);
          return whole && text.empty() ? Stamp{whole->ts - 999'999'999, whole->cpu, whole->context}
                                       : Stamp{no_time};
        });
    const KnownTask& task = tasks_.get({line.data(), bracket_}, [this](std::string_view text) {
      const auto column = read_task_column(text);
      return column && !read_line_head(text) ? known_task(*column) : KnownTask{};
    });
    if (stamp.ts == no_time || task.task.tid == no_id) return false;

    event.ts = stamp.ts + fraction::nanoseconds_at(line.data() + point_, fraction_size_);
    event.cpu = stamp.cpu;
    event.context = stamp.context;
    event.task = task.task;
    event.tgid = task.tgid;
    line.remove_prefix(point_ + fraction_size_);
    return true;
  }

  bool take_any_head(std::string_view& line, Event& event) {
    const auto head = read_line_head(line);
    // Old systrace pages close with a made-up clock sync.
    if (!head || (head->stamp.ts == 0 && head->task.tid == 0 && head->task.name == "dummy")) {
      if (head) line = {};
      return false;
    }
    const KnownTask task = known_task(head->task);
    event.ts = head->stamp.ts;
    event.cpu = head->stamp.cpu;
    event.context = head->stamp.context;
    event.task = task.task;
    event.tgid = task.tgid;
    batch_->has_ticks = batch_->has_ticks || head->stamp.in_ticks;
    line = head->body;
    return true;
  }

  [[gnu::always_inline]] Outcome read_body(std::string_view body, Event& event) {
    body = trim_front(body);
    std::size_t colon = scan::first<2>(body.data(), ':');
    if (colon == scan::block) [[unlikely]] {
      colon = body.find(':');
    }
    if (colon < body.size() && is_blank(body.data()[colon + 1])) [[likely]] {
      const EventKind& kind = kinds_.get({body.data(), colon}, [this](std::string_view name) {
        name = without_module_and_address(name);
        return name.empty() || name.find_first_of(" (") != npos ? EventKind{} : kind_named(name);
      });
      if (kind.plain) [[likely]] {
        body.remove_prefix(colon + 1);
        return finish_event(kind, without_padding(body), event);
      }
    }
    return read_unusual_body(body, event);
  }

  Outcome read_unusual_body(std::string_view body, Event& event) {
    if (body.starts_with("<stack trace") || body.starts_with("<user stack trace")) {
      ++batch_->stack_lines;
      return Outcome::skipped;
    }
    const std::string_view name = body.substr(0, body.find_first_of(" (:"));
    std::string_view rest = body.substr(name.size());
    if (name.empty()) return Outcome::no_event;
    if (const std::string call = system_call_event(name, rest); !call.empty())
      return finish_event(kind_named(call), trim_front(rest), event);
    // The sched_switch tracer of Linux 2.6 names no event: `3997:120:S ==> [000] 4055:120:R`
    if (all_digits(name) && rest.starts_with(':') && (contains(rest, " ==> ") || contains(rest, " + "))) {
      return finish_event(kind_named(contains(rest, " ==> ") ? "sched_switch" : "sched_wakeup"), body, event);
    }
    if (contains(rest, " <-") && !rest.starts_with(':')) {
      if (keep_functions_) return finish_event(kind_named("function"), body, event);
      ++batch_->function_lines;
      return Outcome::skipped;
    }
    if (skip_prefix(rest, ":")) return finish_event(kind_named(name), trim_front(rest), event);
    return Outcome::no_event;
  }

  [[gnu::always_inline]] Outcome finish_event(const EventKind& kind, std::string_view payload, Event& event) {
    event.kind = kind.id;
    event.payload = {window_->offset + static_cast<std::uint64_t>(payload.data() - window_->text.data()),
                     payload.size()};
    const auto first_letter = static_cast<unsigned char>(*payload.data());
    undecoded_[kind.type * groups_per_type + first_letter % groups_per_type].push_back(
        {static_cast<std::uint32_t>(&event - batch_->events.data()), batch_->lines});
    return Outcome::event;
  }

  void read_other_line(std::string_view line, std::uint32_t number) {
    if (trim_front(without_kernel_log_prefix(line)).starts_with("=> ")) {
      ++batch_->stack_lines;
    } else if (const auto loss = read_loss_notice(line)) {
      batch_->set_aside(SideLine::Kind::gap, line, number);
      batch_->events.push_back({.ts = no_time, .cpu = loss->cpu, .detail = event::Gap{}});
    } else {
      batch_->set_aside(number < whole_lines_ ? SideLine::Kind::other : SideLine::Kind::cut_off, line,
                        number);
    }
  }

  // Kinds of event follow each other at random. Taken kind by kind, their decoders' branches can be
  // predicted.
  void decode_payloads() {
    const std::size_t in_order = batch_->side_lines.size();
    const char* const text = window_->text.data();
    const std::uint64_t offset = window_->offset;
    const auto types = kernel::types_with_meaning();
    for (std::size_t group = 0; group < undecoded_.size(); ++group) {
      if (const kernel::EventType& type = *types[group / groups_per_type]; type.has_meaning()) {
        for (const auto [index, line] : undecoded_[group]) {
          Event& event = batch_->events[index];
          if (!decoder_.decode(type, {text + (event.payload.offset() - offset), event.payload.size()}, event))
            reject_payload(line);
        }
      }
      undecoded_[group].clear();
    }
    if (batch_->side_lines.size() != in_order) std::ranges::sort(batch_->side_lines, {}, &SideLine::line);
  }

  void reject_payload(std::uint32_t number) {
    const std::size_t start = number == 0 ? 0 : line_ends_[number - 1] + 1;
    std::string_view rest = window_->text.substr(start);
    const std::string_view line = without_line_end(take_until(rest, '\n'));
    if (number < whole_lines_) return batch_->set_aside(SideLine::Kind::malformed, line, number);
    batch_->events.pop_back();
    read_other_line(line, number);
  }

  KnownTask known_task(const TaskColumn& column) {
    return {{column.tid, task_names_.of_thread(column.name)}, column.tgid};
  }

  EventKind kind_named(std::string_view name) {
    if (kernel::is_marker_writer(name)) name = kernel::marker_writer;
    return {event_kind(model_, name), static_cast<std::uint16_t>(kernel::type_named(name).index), true};
  }

  Model& model_;
  const bool keep_functions_;
  PayloadDecoder decoder_{model_.strings};
  Memo<KnownTask, 48> tasks_;
  /// With whole seconds, or `no_time` if the text is no stamp.
  Memo<Stamp, 32> stamps_;
  Memo<EventKind, 32> kinds_;
  kernel::Names task_names_{model_.strings};
  std::vector<std::uint32_t> line_ends_;
  std::size_t whole_lines_ = 0;
  std::vector<std::vector<UndecodedEvent>> undecoded_{kernel::types_with_meaning().size() * groups_per_type};
  /// Where the last line had the `[` of its CPU and the `.` of its time.
  std::size_t bracket_ = 0;
  std::size_t point_ = 0;
  std::size_t fraction_size_ = fraction::micro_size;
  const Window* window_ = nullptr;
  Batch* batch_ = nullptr;
};

}  // namespace

std::optional<LossNotice> read_loss_notice(std::string_view line) {
  // It may stand behind the prefix of dmesg, grep -n or a quoted mail, or in an annotation.
  line = trim_back(line);
  if (!line.ends_with(']') || !contains(line, "CPU:")) return std::nullopt;
  line.remove_prefix(line.rfind("CPU:"));
  const auto cpu = skip_prefix(line, "CPU:") ? take_integer<std::uint32_t>(line) : std::nullopt;
  if (!cpu || *cpu >= cpu_limit || !skip_prefix(line, " [") || !contains(line, "EVENTS")) return std::nullopt;
  skip_prefix(line, "LOST ");
  return LossNotice{static_cast<CpuId>(*cpu), take_integer<std::uint32_t>(line)};
}

WindowParser window_parser(Model& model, bool keep_functions) { return LineParser(model, keep_functions); }

}  // namespace zonetrace::trace
