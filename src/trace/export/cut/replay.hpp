#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "trace/export/cut/choice.hpp"
#include "trace/export/cut/disguise.hpp"
#include "trace/export/kernel_events.hpp"
#include "trace/export/steps.hpp"
#include "trace/import/builder/builder.hpp"
#include "trace/import/builder/time_order.hpp"
#include "trace/import/text/stored_text.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {

/// Builds a new model from parts of another. It holds only the names and the text of those parts.
class Replay {
 public:
  /// Takes the chosen rows that come from no kernel event.
  Replay(const Model& source, const Choice& choice, const Disguise& disguise)
      : source_(source),
        choice_(choice),
        disguise_(disguise),
        strings_(source.strings.size(), none),
        stacks_(source.stacks.size(), none),
        thread_names_(source.threads.size(), none) {
    model_->metadata = source.metadata;
    model_->stated_refresh = choice.refresh;
    std::vector<AppEvent> events;
    add_app_slices(events);
    add_app_counters_and_samples(events);
    add_frames(events);
    for (const auto& [table, rows] : choice.records) add_records(*table, rows, events);
    for (AppEvent& event : events) event.ts = std::max(event.ts, choice.range.from);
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
    for (const Flow& flow : source_.flows) {
      const RowId from = app_rows_.find(flow.from);
      const RowId to = app_rows_.find(flow.to);
      if (from != none && to != none)
        model_->flows.push_back({model_->app_slices.slice[from], model_->app_slices.slice[to]});
    }
    return std::move(model_);
  }

 private:
  StringId own(StringId id) {
    if (id == none) return none;
    return strings_[id] != none ? strings_[id]
                                : strings_[id] = model_->strings.intern(disguise_.text(source_.strings[id]));
  }

  StringId own_name(Utid utid) {
    if (utid == none || source_.threads[utid].name == none) return none;
    StringId& name = thread_names_[utid];
    return name != none ? name : name = model_->strings.intern(disguise_.thread_name(utid));
  }

  StackId own_stack(StackId stack) {
    std::vector<StackId> unknown;
    for (; stack != none && stacks_[stack] == none; stack = source_.stacks[stack].caller)
      unknown.push_back(stack);
    StackId caller = stack == none ? none : stacks_[stack];
    for (; !unknown.empty(); unknown.pop_back()) {
      const StackFrame& frame = source_.stacks[unknown.back()];
      caller = stacks_[unknown.back()] =
          model_->stacks.intern({caller, own(frame.function), own(frame.module)});
    }
    return caller;
  }

  void add_app_slices(std::vector<AppEvent>& events) {
    std::vector<bool> chosen(choice_.slices.size());
    for (const RowId slice : source_.app_slices.slice) chosen[slice] = choice_.slices[slice];
    RowId begun = 0;
    CpuClocks cpu_clocks(source_);
    for (const SliceStep& step : steps_of(source_, chosen).list) {
      if (step.ts >= choice_.range.to) break;
      const SliceTrack& track = source_.slice_track(step.slice);
      app::Slice slice{.phase = app::Phase::end, .track = own(track.name), .track_key = step.root};
      if (!step.ends) {
        const SliceDetail detail = detail_of(source_, step.slice);
        slice.phase = is_instant(source_, step.slice) ? app::Phase::instant : app::Phase::begin;
        slice.name = own(source_.slices.name[step.slice]);
        slice.category = own(detail.category);
        slice.args = model_->app_slices.add_args(disguise_.text(detail.args));
        app_rows_.put(step.slice, begun++);
      }
      const Upid upid = source_.process_of(track);
      Utid utid = track.name == none ? track.utid : writer_of(source_, step.slice);
      if (source_.process_of(utid) != upid) utid = none;
      // How much of its CPU time came before the cut is unknown.
      if (const std::int64_t cpu_time = cpu_clocks.reading_at(step);
          cpu_time >= 0 && source_.slices.ts[step.slice] >= choice_.range.from)
        slice.set_cpu_time(cpu_time);
      events.push_back(
          {step.ts, pid_or(source_, upid, no_id), utid == none ? no_id : source_.threads[utid].tid, slice});
    }
  }

  void add_app_counters_and_samples(std::vector<AppEvent>& events) {
    for (RowId row = 0; row < choice_.counters.size(); ++row) {
      const CounterTrack& track = source_.counter_track(row);
      if (!choice_.counters[row] || !track.from_app) continue;
      events.push_back({source_.counters.ts[row], pid_or(source_, track.upid, no_id), no_id,
                        app::Counter{own(track.name), track.cpu, track.real, source_.counters.value[row],
                                     own(track.unit), own(track.description), track.polled}});
    }
    const SampleColumns& samples = source_.samples;
    for (RowId row = 0; row < choice_.samples.size(); ++row) {
      if (!choice_.samples[row]) continue;
      const Thread& thread = source_.threads[samples.utid[row]];
      events.push_back({samples.ts[row], pid_or(source_, thread.upid, no_id), thread.tid,
                        app::Sample{own_stack(samples.stack[row]), samples.cpu[row], own(samples.event[row]),
                                    samples.period[row]}});
    }
  }

  void add_frames(std::vector<AppEvent>& events) {
    for (RowId row = 0; row < choice_.surfaces.size(); ++row) {
      if (!choice_.surfaces[row]) continue;
      TimelineFrame frame = source_.frame_timeline[row];
      const Timestamp ts = frame.ts;
      events.push_back({ts, pid_or(source_, std::exchange(frame.upid, none), no_id), no_id,
                        app::frame(static_cast<RowId>(model_->frame_timeline.size()))});
      frame.layer = own(frame.layer);
      model_->frame_timeline.push_back(frame);
    }
  }

  void add_records(const TableSchema& table, const std::vector<RowId>& rows, std::vector<AppEvent>& events) {
    for (const RowId row : rows) {
      AppEvent event;
      std::vector<Cell> cells;
      for (const ColumnSchema& column : table.columns()) {
        if (!column.is_stored()) continue;
        const Meaning& meaning = column.meaning;
        if (meaning.is_free_text()) {
          std::string scratch;
          const Cell text = column.cell(source_, row, scratch);
          cells.push_back(
              number_of(model_->strings.intern(disguise_.text(std::get<std::string_view>(text)))));
          continue;
        }
        const std::int64_t number = column.number(source_, row);
        const auto id = static_cast<std::uint32_t>(number);
        if (meaning.role == Role::start) {
          event.ts = number;
        } else if (meaning.role == Role::thread || meaning.role == Role::process) {
          if (id == none) continue;
          if (meaning.role == Role::thread) event.tid = source_.threads[id].tid;
          event.pid = pid_or(source_, meaning.role == Role::thread ? source_.process_of(id) : id, no_id);
        } else {
          // Other ids, such as a slice's, are not known until the cut is built.
          cells.push_back(meaning.refers_to.empty()      ? number
                          : meaning.is_pooled()          ? number_of(own(id))
                          : meaning.refers_to == "stack" ? number_of(own_stack(id))
                                                         : Cell());
        }
      }
      event.detail = app::record(*model_, table, cells);
      events.push_back(event);
    }
  }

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
