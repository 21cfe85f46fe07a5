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
  static void add_gap(std::string& out, const LossMark& gap) {
    out += "CPU:" + std::to_string(gap.cpu) + " [LOST EVENTS]\n";
  }

  void tell_changed_lines(BufferedWriter& out) const {
    out.note(changed_, "event", "changed to fit one line of text: a line end is spelt \\x0a");
  }

 private:
  const Model& model_;
  TaskIds ids_;
  /// By utid.
  std::vector<std::string> task_columns_;
  bool in_nanoseconds_;
  std::size_t changed_ = 0;
};

}  // namespace zonetrace::trace::exporting
