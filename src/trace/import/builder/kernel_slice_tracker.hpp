#pragma once

#include <vector>

#include "trace/import/builder/slice_tracker.hpp"

namespace zonetrace::trace {

/// Turns interrupts, work items and binder transactions into slices, and binder's hand-overs into flows.
class KernelSliceTracker {
 public:
  KernelSliceTracker(Model& model, SliceTracker& slices) : model_(model), slices_(slices) {}

  void work(Timestamp ts, CpuId cpu, Utid utid, const event::KernelWork& work);
  void send(Timestamp ts, Utid utid, const event::BinderSend& send);
  /// Gives the id of the process that the transaction was sent to, or `no_id`.
  std::int32_t receive(Timestamp ts, Utid utid, const event::BinderReceive& receive);

  bool in_interrupt(CpuId cpu) {
    const CpuTracks& tracks = cpu_tracks_[cpu];
    return is_open(tracks.irq) || is_open(tracks.softirq);
  }
  /// No interrupt outlasts a context switch or a gap, so one that is still open lost its end.
  void abandon_interrupts(Timestamp ts, CpuId cpu);

 private:
  struct CpuTracks {
    TrackId irq = none;
    TrackId softirq = none;
  };

  struct ThreadTracks {
    TrackId workqueue = none;
    TrackId binder = none;
  };

  struct InFlight {
    RowId slice;
    std::int32_t to_pid;
    event::BinderSend::Kind kind;
  };

  bool is_open(TrackId track) { return track != none && slices_.innermost(track) != none; }
  bool innermost_is(TrackId track, StringId name);
  TrackId track(TrackId& cached, Utid utid, std::uint32_t cpu, std::string_view name);
  TrackId binder_track(Utid utid) { return track(thread_tracks_[utid].binder, utid, none, "binder"); }
  void end_if_innermost(Timestamp ts, TrackId track, StringId name);

  Model& model_;
  SliceTracker& slices_;
  const StringId call_name_ = model_.strings.intern("binder transaction");
  const StringId handling_name_ = model_.strings.intern("binder reply");
  const StringId one_way_name_ = model_.strings.intern("binder transaction async");
  const StringId one_way_receipt_name_ = model_.strings.intern("binder async rcv");
  PerId<CpuTracks> cpu_tracks_;
  PerId<ThreadTracks> thread_tracks_;
  FlatMap<std::int64_t> in_flight_ids_;
  std::vector<InFlight> in_flight_;
  std::vector<std::uint32_t> free_in_flight_;
};

}  // namespace zonetrace::trace
