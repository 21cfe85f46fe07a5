#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/export/annotations.hpp"
#include "trace/import/builder/event.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace::exporting {

/// The ids that tasks have in the kernel's text. A program's own trace may use 0, or one tid in two
/// processes at once, which no kernel does: those tasks get ids that are free.
class TaskIds {
 public:
  explicit TaskIds(const Model& model) {
    FlatMap<std::int32_t> taken;
    for (const Process& process : model.processes) taken.put(process.pid, 0);
    for (const Thread& thread : model.threads) taken.put(thread.tid, 0);
    // Above the limit of any kernel.
    std::int32_t last_given = 1 << 22;
    const auto free_id = [&] {
      ++renumbered_;
      while (taken.find(++last_given) != none) {
      }
      return last_given;
    };

    for (const Process& process : model.processes) {
      pids_.push_back(process.pid > 0 ? process.pid : free_id());
      if (process.pid <= 0)
        append_task_annotation(annotations_, pids_.back(), no_id, text_or_empty(model, process.name));
    }
    std::vector<bool> in_kernel(model.threads.size());
    for (std::size_t row = 0; row < model.events.ts.size(); ++row) {
      for (const Utid utid : {model.events.utid[row], model.events.target[row]}) {
        if (utid != none) in_kernel[utid] = true;
      }
    }
    // The kernel's threads keep their ids, and of the others the last, whom the annotations name.
    FlatMap<std::int32_t> holders;
    for (Utid utid = 0; utid < model.threads.size(); ++utid) {
      const Utid holder = holders.find(model.threads[utid].tid);
      if (holder == none || in_kernel[utid] || !in_kernel[holder]) holders.put(model.threads[utid].tid, utid);
    }
    for (Utid utid = 0; utid < model.threads.size(); ++utid) {
      const Thread& thread = model.threads[utid];
      const bool keeps =
          thread.idle || (thread.tid > 0 && (in_kernel[utid] || holders.find(thread.tid) == utid));
      tids_.push_back(keeps ? thread.tid : free_id());
      if (!keeps) {
        append_task_annotation(annotations_, thread.upid == none ? no_id : pid(thread.upid), tids_.back(),
                               text_or_empty(model, thread.name));
      }
    }
  }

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
