#include "runtime/cpu/core_facts_text.hpp"
#include "trace/import/builder/builder.hpp"
#include "trace/model/words.hpp"

// The lines that docs/convert.md describes. Those of an unknown kind are left for later versions.
namespace zonetrace::trace {
namespace {

bool take_label(std::string_view& text, std::string_view lower) {
  if (!starts_with_any_case(text, lower)) return false;
  text = trim_front(text.substr(lower.size()));
  return true;
}

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  std::transform(lower.begin(), lower.end(), lower.begin(), to_lower);
  return lower;
}

/// `NAME=VALUE`
void read_fact(std::string_view text, Model& model) {
  const std::string name = in_lower_case(trim(take_until(text, '=')));
  if (std::ranges::count(recording_facts, name) == 0) return;
  const bool is_keyword = name == "scope" || name == "clock" || name == "time_unit";
  model.add_fact(name, is_keyword ? in_lower_case(trim(text)) : std::string(trim(text)));
}

/// `PID TID NAME`, where `-` is no id.
ListedTask read_listed_task(std::string_view text, StringPool& strings) {
  const std::int32_t pid = to_integer<std::int32_t>(take_word(text)).value_or(no_id);
  const std::int32_t tid = to_integer<std::int32_t>(take_word(text)).value_or(no_id);
  return {pid, tid, text.empty() ? none : strings.intern(text)};
}

/// `NAME COUNT DETAIL`, and after a tab any advice.
Diagnostic read_carried_diagnostic(std::string_view text, Harm harm) {
  Diagnostic diagnostic{.name = in_lower_case(take_word(text)), .harm = harm};
  diagnostic.count = to_integer<std::int64_t>(take_word(text)).value_or(0);
  diagnostic.detail = take_until(text, '\t');
  diagnostic.advice = text;
  return diagnostic;
}

}  // namespace

bool Builder::add_remark(std::string_view line) {
  line = trim(line);
  if (const auto fields = cpu::core_facts_fields(line)) {
    const auto facts = cpu::parse_core_facts(*fields);
    if (facts) add_cpu_facts(*facts);
    return facts.has_value();
  }
  if (!take_label(line, "#") || !take_label(line, "zonetrace ")) return false;
  if (take_label(line, "fact:")) {
    read_fact(line, model_);
  } else if (take_label(line, "task:")) {
    const ListedTask task = remarks_.tasks.emplace_back(read_listed_task(line, model_.strings));
    if (task.name != none) state_name(task);
  } else if (take_label(line, "warning:")) {
    remarks_.diagnostics.push_back(read_carried_diagnostic(line, Harm::answers_may_be_wrong));
  } else if (take_label(line, "note:")) {
    remarks_.diagnostics.push_back(read_carried_diagnostic(line, Harm::harmless));
  }
  return true;
}

// The recording knew more of its losses than the gaps in a converted file tell.
void Builder::add_carried_diagnostics() {
  FlatMap<std::string_view> carried;
  for (const Diagnostic& diagnostic : remarks_.diagnostics) {
    if (diagnostic.count > 0) carried.put(diagnostic.name, 0);
  }
  std::erase_if(model_.diagnostics, [&](const Diagnostic& own) { return carried.find(own.name) != none; });
  for (const Diagnostic& diagnostic : remarks_.diagnostics) model_.add_diagnostic(diagnostic);
}

}  // namespace zonetrace::trace
