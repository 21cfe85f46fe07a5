#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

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
  std::uint32_t admit(const ContextKey& key);
  Learner& operator[](std::uint32_t index) { return *entries_[index].learner; }
  /// Its own best, or else that of the nearest size, or else what a new context would begin with.
  Point best_for(const ContextKey& key);

  void avoid_failures();
  /// Those that have had a report, in the order of their names.
  std::vector<ContextState> save() const;
  /// Replaces all. It comes before any other call.
  void restore(const std::vector<ContextState>& states);

 private:
  struct Entry {
    ContextName name;
    std::unique_ptr<Learner> learner;
  };

  std::optional<std::uint32_t> find(const ContextKey& key);
  std::unique_ptr<Learner> make_learner(std::uint64_t hash) const;
  std::uint32_t add(ContextName name);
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
