#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "trace/export/steps.hpp"

namespace zonetrace::trace::exporting {

/// The diagnostic that counts the slices which a cut shortened.
inline constexpr std::string_view clipped_slices = "clipped_slices";

/// True for a diagnostic that tells of the recording, and that no reader of a converted file could find.
inline bool is_carried(const Diagnostic& diagnostic) {
  return diagnostic.harm == Harm::answers_may_be_wrong || diagnostic.name == clipped_slices ||
         diagnostic.tells_of_skipped_data();
}

/// Appends `text` so that it can end neither its line nor a systrace page's script. True if it is unchanged.
bool append_within_line(std::string& out, std::string_view text);

/// The `# zonetrace` lines for facts, CPUs and warnings, which Builder::add_annotation() reads.
std::string recording_annotations(const Model& model);
/// The same for what its events do not show: gaps, unknown lengths, and what a cut carried over.
std::string loss_annotations(const Model& model);
/// The same for the frame timeline, in the formats that have no place for it.
std::string frame_annotations(const Model& model);
/// That the trace reaches this far, which is how long its open slices lasted at least. It stands last in a
/// file, so that one which is cut off lacks it.
std::string end_annotation(const Model& model, Timestamp end);
inline std::string end_annotation(const Model& model) { return end_annotation(model, model.last_ts()); }
std::string gap_annotation(const Gap& gap);
/// That the length of this slice is unknown, in a trace that begins at `start`.
std::string unknown_length_annotation(const Model& model, RowId slice, Timestamp start = 0,
                                      std::int64_t shift = 0);
/// That the thread of this row was in its state at `ts`.
std::string state_annotation(const Model& model, RowId row, Timestamp ts);
/// The same for one thread or, with no tid, one process.
void append_task_annotation(std::string& out, std::int32_t pid, std::int32_t tid, std::string_view name);
/// The same for the last holder of each id.
std::string task_annotations(const Model& model);
/// Among those that were seen before that time, and under other names.
using NameOfTask = std::function<std::string_view(std::uint32_t)>;
std::string task_annotations(const Model& model, Timestamp before, const NameOfTask& process_name,
                             const NameOfTask& thread_name);

/// Empty for `none`.
inline std::string_view text_or_empty(const Model& model, StringId id) {
  return id == none ? "" : model.strings[id];
}

}  // namespace zonetrace::trace::exporting
