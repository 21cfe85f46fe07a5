#include <algorithm>

#include "trace/analysis/why/diagnosis/rule.hpp"
#include "trace/model/base_names.hpp"
#include "trace/model/name_pattern.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// The more particular comes first: a wait for the collector's lock is `gc`, and a read while a class loads
/// is `disk`.
constexpr const Rule* rules_in_order[] = {
    &rules::memory_pressure,
    &rules::gc,
    &rules::jit,
    &rules::disk,
    &rules::buffer_wait,
    &rules::shader_compile,
    &rules::gpu,
    &rules::lock,
    &rules::binder,
    &rules::class_loading,
    &rules::timed_sleep,
    &rules::compositor,
    &rules::cpu_contention,
    &rules::other_thread,
    &rules::own_work,
    &rules::little_core,
    &rules::low_clock,
    &rules::throttled,
    &rules::previous_frame,
    &rules::unknown,
};
static_assert(std::size(rules_in_order) == std::size(diagnosis_names));

bool is_among(const Model& m, StringId name, Patterns patterns) {
  return name != none && std::ranges::any_of(patterns, [&](std::string_view pattern) {
           return matches_wildcards(pattern, m.strings[name]);
         });
}

/// `performResume:MainActivity` for `performResume:com.example.app.MainActivity`.
std::string without_packages(std::string_view name) {
  std::string shorter;
  while (!name.empty()) {
    std::string_view word = name.substr(0, std::max<std::size_t>(name.find_first_of(" :/#({"), 1));
    name.remove_prefix(word.size());
    const std::size_t last_dot = word.rfind('.');
    const bool is_class = std::ranges::count(word, '.') >= 2 && last_dot + 1 < word.size() &&
                          word[last_dot + 1] != to_lower(word[last_dot + 1]);
    shorter += is_class ? word.substr(last_dot + 1) : word;
  }
  return shorter;
}

}  // namespace

const Patterns binder_threads = {"Binder:*", "binder:*", "Binder_*", "HwBinder:*"};

bool Clue::was_woken_by_interrupt() const {
  return reason.circumstance == &circumstances::woken_by_interrupt;
}

RowId Clue::enclosing(Patterns slices) const {
  RowId at = slice;
  for (int level = 0; at != none && level < most_slices; ++level, at = model.slices.parent[at]) {
    if (is_among(model, model.slices.name[at], slices)) return at;
  }
  return none;
}

bool Clue::is_blocked_in(Patterns kernel_functions) const {
  return is_among(model, reason.function, kernel_functions);
}

bool Clue::other_is(Patterns threads) const {
  return other != none && is_among(model, model.threads[other].name, threads);
}

bool Clue::was_woken_by(Patterns interrupts) const { return is_among(model, reason.waking_irq, interrupts); }

std::string Evidence::other_thread() const {
  if (clue.other == none) return "another thread";
  return clue.other_is_in_process ? describe_thread(clue.model, clue.other)
                                  : describe_thread_and_process(clue.model, clue.other);
}

std::string Evidence::place(Patterns but) const {
  const Model& m = clue.model;
  RowId slice = clue.slice;
  for (int level = 0; slice != none && level < Clue::most_slices && is_among(m, m.slices.name[slice], but);
       ++level)
    slice = m.slices.parent[slice];
  if (slice == none) return "";
  std::string words = " in " + without_packages(m.base_names().of(slice));
  // A short name such as `draw` says little by itself.
  constexpr std::size_t telling_size = 24;
  if (const RowId parent = m.slices.parent[slice]; parent != none && words.size() < telling_size)
    words += " (inside " + without_packages(m.base_names().of(parent)) + ")";
  return words;
}

std::string Evidence::kernel_function() const {
  const StringId function = clue.reason.function;
  return function == none ? "" : ", at " + std::string(clue.model.strings[function]);
}

const Rule& rule_for(Diagnosis diagnosis) {
  return **std::ranges::find(rules_in_order, diagnosis, &Rule::diagnosis);
}

std::string_view advice_for(Diagnosis diagnosis) { return rule_for(diagnosis).advice; }

std::string_view advice_for(const Verdict& verdict) {
  // ViewRootImpl makes the call of a window's relayout, so the app cannot move it to another thread.
  if (verdict.diagnosis != Diagnosis::binder || !contains(verdict.evidence, "relayout"))
    return advice_for(verdict.diagnosis);
  return "The framework makes this call whenever a window's size, visibility or LayoutParams change: change "
         "them before or after an animation, and animate a view in their place.";
}

Diagnosis diagnosis_of(const Clue& clue) {
  for (const Rule* rule : rules_in_order) {
    if (rule->applies != nullptr && rule->applies(clue)) return rule->diagnosis;
  }
  return Diagnosis::unknown;
}

Clue clue_for(const Model& m, Utid utid, const Reason& reason, RowId slice, std::int64_t dur) {
  const Utid other = reason.is_asleep() ? reason.awaited() : reason.other;
  const bool is_in_process = other != none && m.process_of(other) == m.process_of(utid);
  return {m,
          reason,
          slice,
          other,
          is_in_process,
          dur >= Clue::long_dur,
          other != none && !is_in_process && reason.is_asleep() &&
              is_among(m, m.threads[utid].name, binder_threads)};
}

}  // namespace zonetrace::trace
