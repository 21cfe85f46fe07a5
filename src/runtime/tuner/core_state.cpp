#include <cmath>

#include "runtime/text/escape.hpp"
#include "runtime/text/quantities.hpp"
#include "runtime/tuner/core.hpp"

namespace zonetrace::tuning {
namespace {

std::string describe_device(const cpu::Info& info) {
  std::string words;
  for (const std::string& part : {info.device, info.chip, info.architecture}) {
    if (!part.empty()) words.append(part).append(", ");
  }
  return text::printable(words + std::to_string(info.cpus.size()) + " CPUs");
}

}  // namespace

const std::string& this_device() {
  // Never freed: a static tuner may be saved while the program ends.
  static const auto* const device = new std::string(describe_device(cpu::info()));
  return *device;
}

std::vector<std::string> Core::notes() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> lines = {status_ ? "" : status_.error().message, meter_.note(), environment_note_,
                                    load_note_, mismatch_note_};
  if (forced_) {
    lines.push_back(std::string(forced_outside_ ? "ZONETRACE_TUNER_FORCE" : "the program") + " forces " +
                    rules_.space.label(*forced_));
  }
  if (frozen_)
    lines.emplace_back(frozen_outside_ ? "ZONETRACE_TUNER_FREEZE froze it" : "the program froze it");
  if (rules_.failures.size() == rules_.space.size()) lines.emplace_back("every option has failed");
  if (unusable_costs_ > 0) {
    lines.push_back(text::format_count(static_cast<std::int64_t>(unusable_costs_), "run") +
                    " had no finite cost, and taught nothing");
  }
  if (const long percent = std::lround(100 * std::exp(rules_.aim) / rules_.limit); percent < 100) {
    lines.push_back("the device is hot, so it aims at " + std::to_string(percent) + "% of the limit");
  }
  std::erase(lines, "");
  return lines;
}

State Core::state() const {
  State state{.name = name_,
              .device = this_device(),
              .tag = text::printable(rules_.settings.tag),
              .space = rules_.space,
              .cost = meter_.cost(),
              .notes = notes()};
  const std::lock_guard lock(mutex_);
  state.measured = measured_;
  state.per_unit = per_unit_;
  if (rules_.space.kind == Kind::budget) state.limit = rules_.limit;
  state.failures = rules_.failures;
  state.contexts = contexts_.save();
  return state;
}

}  // namespace zonetrace::tuning
