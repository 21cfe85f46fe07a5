#include "trace/export/text/ftrace_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "trace/export/annotations.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

constexpr std::string_view idle_column = "          <idle>-0     (-----) ";

bool needs_nanoseconds(const Model& m) {
  const auto is_fine = [](Duration dur) { return dur.is_known() && dur.extent() % 1000 != 0; };
  return !m.events.ts.is_in_steps_of(1000) || !m.slices.ts.is_in_steps_of(1000) ||
         !m.counters.ts.is_in_steps_of(1000) || std::ranges::any_of(m.slices.dur, is_fine);
}

void append_padded(std::string& out, std::int64_t number, std::size_t width, char fill) {
  std::array<char, 20> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  const auto size = static_cast<std::size_t>(end - digits.data());
  out.append(width - std::min(width, size), fill).append(digits.data(), size);
}

/// Readers take the first `-TID [CPU]` that they see, so a name must hold nothing like it.
std::string name_for_column(std::string_view name) {
  constexpr std::size_t longest = 64;
  std::string safe;
  append_within_line(safe, trim(name.substr(0, longest)));
  std::replace(safe.begin(), safe.end(), '[', '(');
  std::replace(safe.begin(), safe.end(), ']', ')');
  if (contains(safe, "-") && contains(safe, ":")) std::replace_if(safe.begin(), safe.end(), is_blank, '_');
  return safe.empty() ? "<...>" : safe;
}

std::string task_column(std::string_view name, std::int32_t tid, std::int32_t pid) {
  if (tid == 0) return std::string(idle_column);
  // The blank keeps a name that starts with # from making a comment.
  return fmt::format(" {:>15}-{:<5} ({:>5}) ", name_for_column(name), tid,
                     pid == 0 ? "-----" : std::to_string(pid));
}

bool ends_event_name(char c) { return is_blank(c) || c == ':' || c == '(' || c == '<'; }

}  // namespace

FtraceLines::FtraceLines(const Model& model)
    : model_(model), ids_(model), in_nanoseconds_(needs_nanoseconds(model)) {
  for (Utid utid = 0; utid < model.threads.size(); ++utid) {
    task_columns_.push_back(task_column(text_or_empty(model, model.threads[utid].name), ids_.tid(utid),
                                        ids_.pid(model.process_of(utid))));
  }
}

void FtraceLines::add_header(std::string& out) const {
  out += "# tracer: nop\n#\n";
  out += recording_annotations(model_) + loss_annotations(model_) + task_annotations(model_) +
         ids_.annotations();
  out += "#\n#           TASK-PID    TGID   CPU#  ||||    TIMESTAMP  FUNCTION\n";
}

void FtraceLines::add(std::string& out, const KernelEvent& event) {
  if (event.lacks_waker()) {
    out += fmt::format("{:>16}-0     (-----) ", unrecorded_task);
  } else {
    out += event.utid == none ? idle_column : task_columns_[event.utid];
  }
  constexpr std::int64_t second = 1'000'000'000;
  out += '[';
  append_padded(out, event.cpu, 3, '0');
  // Only a wake-up is read differently where the flags are unknown.
  out += event.context == Context::hard_irq                         ? "] d.h. "
         : event.context == Context::soft_irq                       ? "] ..s. "
         : event.context == Context::unknown && event.type->wakes() ? "] X... "
                                                                    : "] .... ";
  append_padded(out, event.ts / second, 5, ' ');
  out += '.';
  append_padded(out, event.ts % second / (in_nanoseconds_ ? 1 : 1000), in_nanoseconds_ ? 9 : 6, '0');
  out += ": ";
  const std::size_t name_start = out.size();
  out += event.name.empty() ? "unnamed" : event.name;
  std::replace_if(out.begin() + static_cast<std::ptrdiff_t>(name_start), out.end(), ends_event_name, '_');
  out += ": ";
  // With its head, and every byte spelt as four, a line stays within the readers' limit.
  constexpr std::size_t longest = 250'000;
  const std::string_view payload = event.payload.substr(0, longest);
  const bool whole = append_within_line(out, payload) && payload.size() == event.payload.size();
  if (!whole || (!payload.empty() && is_blank(payload.back()))) ++changed_;
  out += '\n';
}

}  // namespace zonetrace::trace::exporting
