#include "trace/export/remarks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/cpu/core_facts_text.hpp"
#include "runtime/text/escape.hpp"
#include "trace/export/kernel_events.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// The clusters that were inferred from the clocks are stated too, because a cut may see too few changes.
std::string cpu_remark(const Cpu& row) {
  const auto fields = cpu::core_facts_fields(row.stated_facts);
  const auto stated = fields ? cpu::parse_core_facts(*fields) : std::nullopt;
  cpu::CoreFacts facts = stated.value_or(cpu::CoreFacts{.cpu = row.id});
  if (row.cluster) facts.cluster = static_cast<int>(*row.cluster);
  return cpu::format_core_facts(facts);
}

std::string id_or_dash(std::int32_t id) { return id == no_id ? "-" : std::to_string(id); }

}  // namespace

bool append_within_line(std::string& out, std::string_view text) {
  const auto is_plain = [](char c) { return c != '\n' && c != '\r' && c != '\0' && c != '<'; };
  bool unchanged = true;
  for (;;) {
    const std::size_t plain = text::count_leading(text, is_plain);
    out += text.substr(0, plain);
    if (plain == text.size()) return unchanged;
    text.remove_prefix(plain);
    if (text[0] == '<' && !starts_with_any_case(text, "</script")) {
      out += '<';
    } else {
      out += text[0] == '<' ? "\\x3c" : text::printable(text.substr(0, 1));
      unchanged = false;
    }
    text.remove_prefix(1);
  }
}

std::string recording_remarks(const Model& model) {
  std::string out;
  for (const auto& [name, value] : model.metadata) {
    if (std::count(std::begin(recording_facts), std::end(recording_facts), name) == 0) continue;
    out.append("# zonetrace fact: ").append(name).append("=");
    append_within_line(out, value);
    out += '\n';
  }
  for (const Cpu& row : model.cpus) out += cpu_remark(row);
  for (const Diagnostic& diagnostic : model.diagnostics) {
    if (!is_carried(diagnostic)) continue;
    out += fmt::format("# zonetrace {}: {} {} ", diagnostic.harm == Harm::harmless ? "note" : "warning",
                       diagnostic.name, diagnostic.count);
    append_within_line(out, text::printable(diagnostic.detail));
    if (!diagnostic.advice.empty()) append_within_line(out += '\t', diagnostic.advice);
    out += '\n';
  }
  return out;
}

void append_task_remark(std::string& out, const Model& model, std::int32_t pid, std::int32_t tid,
                        StringId name) {
  out += fmt::format("# zonetrace task: {} {}", id_or_dash(pid), id_or_dash(tid));
  if (name != none) append_within_line(out += ' ', model.strings[name]);
  out += '\n';
}

std::string task_remarks(const Model& model, Timestamp before) {
  FlatMap<std::int32_t> last_process;
  FlatMap<std::int32_t> last_thread;
  for (Upid upid = 0; upid < model.processes.size(); ++upid) {
    if (model.processes[upid].first_ts < before) last_process.put(model.processes[upid].pid, upid);
  }
  for (Utid utid = 0; utid < model.threads.size(); ++utid) {
    if (model.threads[utid].first_ts < before) last_thread.put(model.threads[utid].tid, utid);
  }
  // A remark loses the blanks at a name's ends, which the kernel's own events keep.
  const auto is_trimmed = [&](StringId name) {
    return name != none && trim(model.strings[name]) == model.strings[name];
  };
  std::string out;
  for (Upid upid = 0; upid < model.processes.size(); ++upid) {
    const Process& process = model.processes[upid];
    const bool is_its_threads =
        process.main_thread != none && model.threads[process.main_thread].name == process.name;
    if (last_process.find(process.pid) == upid && process.name != none &&
        (is_trimmed(process.name) || !is_its_threads))
      append_task_remark(out, model, process.pid, no_id, process.name);
  }
  for (Utid utid = 0; utid < model.threads.size(); ++utid) {
    const Thread& thread = model.threads[utid];
    if (last_thread.find(thread.tid) == utid && thread.tid > 0)
      append_task_remark(out, model, pid_or(model, thread.upid, no_id), thread.tid,
                         is_trimmed(thread.name) ? thread.name : none);
  }
  return out;
}

}  // namespace zonetrace::trace::exporting
