#include "trace/export/text/task_ids.hpp"

#include "trace/export/annotations.hpp"
#include "trace/import/builder/event.hpp"

namespace zonetrace::trace::exporting {

TaskIds::TaskIds(const Model& model) {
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
  for (const auto* column : {&model.events.utid, &model.events.target}) {
    for (const Utid utid : *column) {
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

}  // namespace zonetrace::trace::exporting
