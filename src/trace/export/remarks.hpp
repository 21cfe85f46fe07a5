#pragma once

#include <string>
#include <string_view>

#include "trace/export/steps.hpp"

namespace zonetrace::trace::exporting {

/// The diagnostic that counts the slices which a cut shortened.
inline constexpr std::string_view clipped_slices = "clipped_slices";

/// True for a diagnostic that tells of the recording, and that no reader of a converted file could find.
inline bool is_carried(const Diagnostic& diagnostic) {
  return diagnostic.harm == Harm::answers_may_be_wrong || diagnostic.name == clipped_slices;
}

/// Appends `text` so that it can end neither its line nor a systrace page's script. True if it is unchanged.
bool append_within_line(std::string& out, std::string_view text);

/// The `# zonetrace` lines for facts, CPUs and warnings, which Builder::add_remark() reads.
std::string recording_remarks(const Model& model);
/// The same for one thread or, with no tid, one process.
void append_task_remark(std::string& out, const Model& model, std::int32_t pid, std::int32_t tid,
                        StringId name);
/// The same for the last holder of each id, among those that were seen before that time.
std::string task_remarks(const Model& model, Timestamp before = endless);

}  // namespace zonetrace::trace::exporting
