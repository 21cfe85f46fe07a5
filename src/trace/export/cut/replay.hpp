#pragma once

#include <memory>
#include <string>
#include <vector>

#include "trace/export/cut/choice.hpp"
#include "trace/export/cut/disguise.hpp"
#include "trace/export/kernel_events.hpp"
#include "trace/import/builder/builder.hpp"
#include "trace/import/text/stored_text.hpp"

namespace zonetrace::trace::exporting {

/// Builds a new model from parts of another. It holds only the names and the text of those parts.
class Replay {
 public:
  /// Takes the chosen rows that come from no kernel event.
  Replay(const Model& source, const Choice& choice, const Disguise& disguise);

  /// Lines for Builder::add_annotation(), before any event.
  void add_annotations(std::string_view lines);

  /// In time order. An event that is earlier than the cut moves to its start.
  void add(const KernelEvent& event);
  void add(const LossMark& gap);
  Timestamp last_event_ts() const {
    return model_->events.ts.empty() ? no_time : model_->events.ts[model_->events.ts.size() - 1];
  }
  std::unique_ptr<Model> finish() &&;

 private:
  StringId own(StringId id);
  StringId own_name(Utid utid);
  StackId own_stack(StackId stack);
  void add_app_slices(std::vector<AppEvent>& events);
  void add_app_counters_and_samples(std::vector<AppEvent>& events);
  void add_frames(std::vector<AppEvent>& events);
  void add_records(const TableSchema& table, const std::vector<RowId>& rows, std::vector<AppEvent>& events);
  void add_app_flows();

  const Model& source_;
  const Choice& choice_;
  const Disguise& disguise_;
  std::unique_ptr<Model> model_ = std::make_unique<Model>();
  Builder builder_{*model_};
  PayloadDecoder decoder_{model_->strings};
  PayloadStore payloads_;
  /// By the source's ids.
  std::vector<StringId> strings_;
  std::vector<StackId> stacks_;
  std::vector<StringId> thread_names_;
  /// For a slice of the source, its row in the cut's AppSliceColumns.
  FlatMap<RowId> app_rows_;
  FlatMap<std::string_view> kinds_;
};

}  // namespace zonetrace::trace::exporting
