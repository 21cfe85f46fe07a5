#pragma once

#include <algorithm>
#include <vector>

#include "trace/model/string_pool.hpp"

namespace zonetrace::trace::logcat {

/// Follows logcat's dividers. It merges its buffers by time, and announces each only before its first line
/// (logcat.cpp, PrintDividers), so once two have begun, the last divider does not say whose a line is.
class BufferTracker {
 public:
  /// What the dividers say of a line.
  struct Claim {
    StringId buffer = none;
    bool is_sure = false;

    bool operator==(const Claim&) const = default;
  };

  /// A new run of logcat, of one buffer or of several.
  void restart(StringId buffer) {
    begun_.clear();
    claim_ = {};
    if (buffer != none) begin(buffer);
  }
  void begin(StringId buffer) {
    if (begun_.size() < 2 && std::ranges::count(begun_, buffer) == 0) begun_.push_back(buffer);
    claim_ = {buffer, true};
  }
  void switch_to(StringId buffer) {
    has_switches_ = true;
    begin(buffer);
  }

  Claim take_claim() {
    const Claim claim = claim_;
    claim_.is_sure = begun_.size() == 1;
    return claim;
  }
  /// Every change of buffer was announced, as `logcat -D` does, so all claims are sure.
  bool has_switches() const { return has_switches_; }

 private:
  std::vector<StringId> begun_;
  Claim claim_;
  bool has_switches_ = false;
};

}  // namespace zonetrace::trace::logcat
