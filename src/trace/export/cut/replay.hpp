#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "trace/export/cut/row_copier.hpp"
#include "trace/import/builder/builder.hpp"
#include "trace/import/builder/time_order.hpp"
#include "trace/import/text/stored_text.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {

/// Builds a new model from parts of another. It holds only the names and the text of those parts.
class Replay {
 public:
  /// Another model, whose rows that come from no kernel event are to join the source's.
  struct Joined {
    const Model& model;
    const Choice& choice;
    Placement placement;
  };

  /// Takes the chosen rows that come from no kernel event.
  Replay(const Model& source, const Choice& choice, const Disguise& disguise,
         std::span<const Joined> joined = {})
      : source_(source), choice_(choice), disguise_(disguise), thread_names_(source.threads.size(), none) {
    model_->metadata = source.metadata;
    model_->stated_refresh = choice.refresh;
    copiers_.reserve(1 + joined.size());
    copiers_.emplace_back(source, choice, disguise, *model_);
    for (const Joined& other : joined)
      copiers_.emplace_back(other.model, other.choice, disguise, *model_, other.placement);
    std::vector<AppEvent> events;
    for (RowCopier& copier : copiers_) copier.append_to(events);
    sort_by_time(events);
    builder_.merge_in(std::move(events));
  }

  /// Lines for Builder::add_annotation(), before any event.
  void add_annotations(std::string_view lines) {
    while (!lines.empty()) builder_.add_annotation(take_until(lines, '\n'));
  }

  /// In time order. An event that is earlier than the cut moves to its start.
  void add(const KernelEvent& source) {
    std::uint32_t kind = kinds_.find(source.name);
    if (kind == none) kinds_.put(source.name, kind = model_->event_names.intern(source.name));
    // A marker is free text, whose fields are not the kernel's.
    const std::string text = source.type->role == kernel::Role::marker
                                 ? disguise_.text(source.payload)
                                 : disguise_.payload(source.payload, source.ts);
    const std::string_view payload = std::string_view(text).substr(0, (1U << PayloadRef::size_bits) - 1);
    Event event{.ts = std::max(source.ts, choice_.range.from),
                .payload = payloads_.add(payload),
                .task = {tid_or_idle(source_, source.utid), own_name(source.utid)},
                .tgid = pid_or(source_, source_.process_of(source.utid), no_id),
                .cpu = source.cpu,
                .context = source.context,
                .kind = static_cast<std::uint16_t>(kind)};
    if (source.lacks_waker()) event.task.tid = no_id;
    decoder_.decode_unpadded(*source.type, payload, event);
    builder_.add({&event, 1});
  }

  void add(const LossMark& gap) {
    const Event event{.ts = gap.ts, .cpu = gap.cpu, .detail = event::Gap{}};
    builder_.add({&event, 1});
  }

  Timestamp last_event_ts() const {
    return model_->events.ts.empty() ? no_time : model_->events.ts[model_->events.ts.size() - 1];
  }

  std::unique_ptr<Model> finish() && {
    if (!builder_.has_events()) throw Failure("nothing is left to write: no event passes the filters");
    model_->payloads = payloads_.finish();
    builder_.finish({});
    add_flows();
    return std::move(model_);
  }

 private:
  StringId own_name(Utid utid) {
    if (utid == none || source_.threads[utid].name == none) return none;
    StringId& name = thread_names_[utid];
    return name != none ? name : name = model_->strings.intern(disguise_.thread_name(utid));
  }

  /// The builder has made a row of AppSliceColumns for each begin, in time order.
  void add_flows() {
    struct Begin {
      Timestamp ts;
      std::size_t copier;
      RowId slice;
    };
    std::vector<Begin> begins;
    for (std::size_t i = 0; i < copiers_.size(); ++i) {
      for (const RowId slice : copiers_[i].begun())
        begins.push_back({copiers_[i].moved(copiers_[i].source().slices.ts[slice]), i, slice});
    }
    sort_by_time(begins, &Begin::ts);
    std::vector<FlatMap<RowId>> slices(copiers_.size());
    for (std::size_t row = 0; row < begins.size(); ++row) {
      if (!copiers_[begins[row].copier].source().flows.empty())
        slices[begins[row].copier].put(begins[row].slice, model_->app_slices.slice[row]);
    }
    for (std::size_t i = 0; i < copiers_.size(); ++i) {
      for (const Flow& flow : copiers_[i].source().flows) {
        const Flow copy{slices[i].find(flow.from), slices[i].find(flow.to)};
        if (copy.from != none && copy.to != none) model_->flows.push_back(copy);
      }
    }
  }

  const Model& source_;
  const Choice& choice_;
  const Disguise& disguise_;
  std::unique_ptr<Model> model_ = std::make_unique<Model>();
  Builder builder_{*model_};
  PayloadDecoder decoder_{model_->strings};
  PayloadStore payloads_;
  std::vector<RowCopier> copiers_;
  /// By the source's utid.
  std::vector<StringId> thread_names_;
  FlatMap<std::string_view> kinds_;
};

}  // namespace zonetrace::trace::exporting
