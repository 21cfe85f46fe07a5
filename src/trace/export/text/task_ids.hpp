#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/model/model.hpp"

namespace zonetrace::trace::exporting {

/// The ids that tasks have in the kernel's text. A program's own trace may use 0, or one tid in two
/// processes at once, which no kernel does: those tasks get ids that are free.
class TaskIds {
 public:
  explicit TaskIds(const Model& model);

  /// 0 for `none`.
  std::int32_t tid(Utid utid) const { return utid == none ? 0 : tids_[utid]; }
  std::int32_t pid(Upid upid) const { return upid == none ? 0 : pids_[upid]; }
  std::size_t renumbered() const { return renumbered_; }
  /// The annotations that name the tasks which have new ids.
  const std::string& annotations() const { return annotations_; }

 private:
  std::vector<std::int32_t> tids_;
  std::vector<std::int32_t> pids_;
  std::size_t renumbered_ = 0;
  std::string annotations_;
};

}  // namespace zonetrace::trace::exporting
