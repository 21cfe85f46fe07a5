#include "runtime/tuner/contexts.hpp"

#include <algorithm>
#include <tuple>

#include "runtime/text/escape.hpp"
#include "runtime/tuner/chooser.hpp"
#include "runtime/tuner/fitter.hpp"
#include "runtime/tuner/governor.hpp"

namespace zonetrace::tuning {
namespace {

Situation situation_of(const ContextName& name) { return {name.key, name.size_bits, name.core_class}; }

}  // namespace

Contexts::Contexts(const Rules& rules) : rules_(rules) { restore({}); }

// A key that is no text is kept, and so was loaded, under its printable spelling.
std::optional<std::uint32_t> Contexts::look_up_respelt(const Situation& situation) const {
  const std::string_view key = situation.key;
  if (std::all_of(key.begin(), key.end(), [](char c) { return c >= ' ' && c <= '~'; })) return std::nullopt;
  respelt_.clear();
  text::append_printable(respelt_, key);
  return look_up({respelt_, situation.size_bits, situation.core_class});
}

std::uint32_t Contexts::admit(const Situation& situation) {
  std::optional<std::uint32_t> index = look_up_respelt(situation);
  if (!index && is_full()) return overflow_ ? *overflow_ : add({.overflow = true});
  if (!index) index = add({text::printable(situation.key), situation.size_bits, situation.core_class});
  return by_hash_[situation.hash()] = *index;
}

const Learner* Contexts::find_nearest(const Situation& situation) const {
  std::optional<std::uint32_t> index = look_up(situation);
  if (!index) index = look_up_respelt(situation);
  if (!index && is_full()) index = overflow_;
  for (std::uint64_t apart = 1; !index && situation.size_bits > 0 && apart < 64; ++apart) {
    // What suits a larger input is seldom ruinous on a smaller one, so that comes first.
    for (const std::uint64_t bits : {situation.size_bits + apart, situation.size_bits - apart}) {
      if (!index && bits >= 1 && bits <= 64) index = look_up({situation.key, bits, situation.core_class});
    }
  }
  return index ? entries_[*index].learner.get() : nullptr;
}

bool Contexts::is_full() const {
  return entries_.size() - (overflow_ ? 2 : 1) >= rules_.settings.max_contexts;
}

std::unique_ptr<Learner> Contexts::make_learner(std::uint64_t hash) const {
  // Each context has its own numbers, so that its picks do not depend on the others'.
  const std::uint64_t seed = Random(rules_.settings.seed).next() ^ hash;
  std::unique_ptr<Learner> learner;
  if (rules_.space.kind == Kind::choice) learner = std::make_unique<Chooser>(rules_, seed);
  if (rules_.space.kind == Kind::fit) learner = std::make_unique<Fitter>(rules_, seed);
  if (rules_.space.kind == Kind::budget) learner = std::make_unique<Governor>(rules_);
  learner->avoid_failures();
  return learner;
}

std::uint32_t Contexts::add(ContextName name) {
  const auto index = static_cast<std::uint32_t>(entries_.size());
  const std::uint64_t hash = situation_of(name).hash();
  if (name.overflow) {
    overflow_ = index;
  } else {
    by_hash_[hash] = index;
  }
  entries_.push_back({std::move(name), make_learner(hash)});
  return index;
}

void Contexts::avoid_failures() {
  for (const Entry& entry : entries_) entry.learner->avoid_failures();
  first_choice_ = make_learner(0)->best();
}

std::vector<ContextState> Contexts::save() const {
  std::vector<ContextState> states;
  for (const Entry& entry : entries_) {
    ContextState state = entry.learner->save();
    state.name = entry.name;
    if (state.runs > 0) states.push_back(std::move(state));
  }
  const auto order = [](const ContextName& name) {
    return std::tie(name.overflow, name.key, name.core_class, name.size_bits);
  };
  std::sort(states.begin(), states.end(),
            [&](const ContextState& a, const ContextState& b) { return order(a.name) < order(b.name); });
  return states;
}

void Contexts::restore(const std::vector<ContextState>& states) {
  entries_.clear();
  by_hash_.clear();
  overflow_.reset();
  add({});
  for (const ContextState& state : states) {
    std::optional<std::uint32_t> index = state.name.overflow ? overflow_ : look_up(situation_of(state.name));
    if (!index && (state.name.overflow || !is_full())) index = add(state.name);
    if (index) entries_[*index].learner->restore(state);
  }
  avoid_failures();
}

}  // namespace zonetrace::tuning
