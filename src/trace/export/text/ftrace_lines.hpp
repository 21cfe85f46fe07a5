#pragma once

#include <string>
#include <vector>

#include "trace/export/kernel_events.hpp"
#include "trace/export/text/task_ids.hpp"
#include "trace/export/writers.hpp"

namespace zonetrace::trace::exporting {

/// Appends lines in the layout of Android's kernels, which systrace and Perfetto read too.
class FtraceLines {
 public:
  explicit FtraceLines(const Model& model);

  const TaskIds& ids() const { return ids_; }

  /// With the annotations.
  void add_header(std::string& out) const;
  void add(std::string& out, const KernelEvent& event);
  static void add_gap(std::string& out, const LossMark& gap);

  void tell_changed_lines(BufferedWriter& outlet) const;

 private:
  std::string task_column(Utid utid) const;

  const Model& model_;
  TaskIds ids_;
  /// By utid, once each is needed.
  std::vector<std::string> task_columns_;
  bool in_nanoseconds_;
  std::size_t changed_ = 0;
};

}  // namespace zonetrace::trace::exporting
