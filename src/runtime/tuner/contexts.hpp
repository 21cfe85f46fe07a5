#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "runtime/text/escape.hpp"
#include "runtime/tuner/learner.hpp"
#include "zonetrace/detail/zone_name.hpp"

namespace zonetrace::tuning {

/// A ContextName that borrows its text.
struct ContextKey {
  std::string_view text;
  std::uint64_t size_bits = 0;
  std::uint64_t core_class = 0;

  std::uint64_t hash() const {
    return (text.empty() ? 0 : detail::zone_key(text)) + size_bits * 4 + core_class;
  }
};

/// A learner for each context. Only the first sight of one allocates, and the plain one is there at once.
class Contexts {
 public:
  explicit Contexts(const Rules& rules) : rules_(rules) {}

  /// By ContextKey::hash().
  std::optional<std::uint32_t> look_up(std::uint64_t hash) const {
    if (hash == 0) return 0;
    const auto found = by_hash_.find(hash);
    return found != by_hash_.end() ? std::optional(found->second) : std::nullopt;
  }

  /// For one that look_up() does not find.
  std::uint32_t admit(const ContextKey& key) {
    std::optional<std::uint32_t> index = find(key);
    if (!index && is_full()) return overflow_ ? *overflow_ : add({.overflow = true});
    if (!index) index = add({text::printable(key.text), key.size_bits, key.core_class});
    return by_hash_[key.hash()] = *index;
  }

  Learner& operator[](std::uint32_t index) { return *entries_[index].learner; }

  /// Its own best, or else that of the nearest size, or else what a new context would begin with.
  Point best_for(const ContextKey& key) {
    std::optional<std::uint32_t> index = find(key);
    if (!index && is_full()) index = overflow_;
    for (std::uint64_t apart = 1; !index && key.size_bits > 0 && apart < 64; ++apart) {
      // What suits a larger input is seldom ruinous on a smaller one, so that comes first.
      for (const std::uint64_t bits : {key.size_bits + apart, key.size_bits - apart}) {
        if (!index && bits >= 1 && bits <= 64)
          index = look_up(ContextKey{key.text, bits, key.core_class}.hash());
      }
    }
    return index ? entries_[*index].learner->best() : first_choice_;
  }

  void avoid_failures() {
    for (const Entry& entry : entries_) entry.learner->avoid_failures();
    first_choice_ = make_learner(0)->best();
  }

  /// Those that have had a report, in the order of their names.
  std::vector<ContextState> save() const {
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

  /// Replaces all. It comes before any other call.
  void restore(const std::vector<ContextState>& states) {
    entries_.clear();
    by_hash_.clear();
    overflow_.reset();
    add({});
    for (const ContextState& state : states) {
      const ContextName& name = state.name;
      auto index = name.overflow ? overflow_ : find({name.key, name.size_bits, name.core_class});
      if (!index && (name.overflow || !is_full())) index = add(name);
      if (index) entries_[*index].learner->restore(state);
    }
    avoid_failures();
  }

 private:
  struct Entry {
    ContextName name;
    std::unique_ptr<Learner> learner;
  };

  std::optional<std::uint32_t> find(const ContextKey& key) {
    const std::optional<std::uint32_t> index = look_up(key.hash());
    if (index || std::all_of(key.text.begin(), key.text.end(), [](char c) { return c >= ' ' && c <= '~'; }))
      return index;
    // A key that is no text is kept, and so was loaded, under its printable spelling.
    respelt_.clear();
    text::append_printable(respelt_, key.text);
    return look_up(ContextKey{respelt_, key.size_bits, key.core_class}.hash());
  }

  std::unique_ptr<Learner> make_learner(std::uint64_t hash) const {
    // Each context has its own numbers, so that its picks do not depend on the others'.
    const std::uint64_t seed = Random(rules_.settings.seed).next() ^ hash;
    constexpr std::array makers = {make_choice_bandit, make_compass_search, make_budget_controller};
    std::unique_ptr<Learner> learner = makers[static_cast<int>(rules_.space.kind)](rules_, seed);
    learner->avoid_failures();
    return learner;
  }

  std::uint32_t add(ContextName name) {
    const auto index = static_cast<std::uint32_t>(entries_.size());
    const std::uint64_t hash = ContextKey{name.key, name.size_bits, name.core_class}.hash();
    if (name.overflow) {
      overflow_ = index;
    } else {
      by_hash_[hash] = index;
    }
    entries_.push_back({std::move(name), make_learner(hash)});
    return index;
  }

  bool is_full() const { return entries_.size() - (overflow_ ? 2 : 1) >= rules_.settings.max_contexts; }

  const Rules& rules_;
  std::vector<Entry> entries_;
  std::unordered_map<std::uint64_t, std::uint32_t> by_hash_;
  std::optional<std::uint32_t> overflow_;
  Point first_choice_ = 0;
  /// Kept, so that a key with no context of its own does not allocate at each pick.
  std::string respelt_;
};

}  // namespace zonetrace::tuning
