#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "trace/model/flat_map.hpp"

namespace zonetrace::trace {

/// Parser threads race for ids, so nothing that a user sees may depend on their order.
using StringId = std::uint32_t;

/// Holds each distinct string once. Views stay valid as long as the pool.
class StringPool {
 public:
  /// Safe from any thread.
  StringId intern(std::string_view text);
  /// Safe while other threads intern.
  std::string_view read_locked(StringId id) const;

  /// For a finished pool.
  std::string_view operator[](StringId id) const { return strings_[id]; }
  StringId find(std::string_view text) const { return ids_.find(text); }
  std::size_t size() const { return strings_.size(); }

 private:
  mutable std::mutex mutex_;
  std::deque<std::string> blocks_;
  std::vector<std::string_view> strings_;
  FlatMap<std::string_view> ids_;
};

}  // namespace zonetrace::trace
