#include "trace/model/string_pool.hpp"

#include <algorithm>

namespace zonetrace::trace {

StringId StringPool::intern(std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (const StringId known = ids_.find(text); known != none) return known;

  constexpr std::size_t block_size = 64 << 10;
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < text.size()) {
    blocks_.emplace_back().reserve(std::max(block_size, text.size()));
  }
  std::string& block = blocks_.back();
  block += text;
  const auto id = static_cast<StringId>(strings_.size());
  strings_.push_back(std::string_view(block).substr(block.size() - text.size()));
  ids_.put(strings_.back(), id);
  return id;
}

std::string_view StringPool::read_locked(StringId id) const {
  const std::lock_guard lock(mutex_);
  return strings_[id];
}

}  // namespace zonetrace::trace
