#pragma once

#include <vector>

#include "trace/import/builder/slice_tracker.hpp"

namespace zonetrace::trace {

/// Turns interrupts, work items, reclaim and binder transactions into slices, and binder's hand-overs into
/// flows.
class KernelSliceTracker {
 public:
  KernelSliceTracker(Model& model, SliceTracker& slices) : model_(model), slices_(slices) {}

  void work(Timestamp ts, CpuId cpu, Utid utid, const event::KernelWork& work) {
    using Kind = event::KernelWork::Kind;
    const TrackId where = track_of(work.kind, cpu, utid);
    // kswapd logs a wake for each round, and a sleep only when it has rested a while (mm/vmscan.c).
    if (work.kind == Kind::background_reclaim && work.begins == is_open(where)) return;
    if (!work.begins) return slices_.end(ts, where);
    // Hard interrupts nest when one controller is chained to another, and a hard timer may interrupt a soft
    // one.
    if (work.kind != Kind::irq && work.kind != Kind::hrtimer) slices_.abandon_all(ts, where);
    slices_.begin(ts, where, work.name);
  }

  void send(Timestamp ts, Utid utid, const event::BinderSend& send) {
    using Kind = event::BinderSend::Kind;
    const TrackId where = binder_track(utid);
    // A caller is blocked until its reply. If it sends again, that call failed, and failures log no reply.
    if (innermost_is(where, call_name_)) slices_.abandon_innermost(ts, SliceTracker::stack_of(where));

    RowId slice = none;
    if (send.kind == Kind::call) slice = slices_.begin(ts, where, call_name_);
    if (send.kind == Kind::one_way) slice = slices_.instant(ts, where, one_way_name_);
    if (send.kind == Kind::reply) end_if_innermost(ts, where, handling_name_);

    if (free_in_flight_.empty()) {
      free_in_flight_.push_back(static_cast<std::uint32_t>(in_flight_.size()));
      in_flight_.emplace_back();
    }
    const std::uint32_t entry = free_in_flight_.back();
    free_in_flight_.pop_back();
    in_flight_[entry] = {slice, send.to_pid, send.kind};
    if (const auto replaced = in_flight_ids_.put(send.id, entry); replaced != none)
      free_in_flight_.push_back(replaced);
  }

  /// Gives the id of the process that the transaction was sent to, or `no_id`.
  std::int32_t receive(Timestamp ts, Utid utid, const event::BinderReceive& receive) {
    using Kind = event::BinderSend::Kind;
    const std::uint32_t entry = in_flight_ids_.take(receive.id);
    if (entry == none) {
      slices_.count_unmatched_end();
      return no_id;
    }
    const InFlight sent = in_flight_[entry];
    free_in_flight_.push_back(entry);

    const TrackId where = binder_track(utid);
    // A thread that still owes a reply takes no new work, so that reply was lost.
    if (innermost_is(where, handling_name_)) slices_.abandon_innermost(ts, SliceTracker::stack_of(where));
    if (sent.kind == Kind::reply) {
      end_if_innermost(ts, where, call_name_);
    } else {
      const RowId slice = sent.kind == Kind::call ? slices_.begin(ts, where, handling_name_)
                                                  : slices_.instant(ts, where, one_way_receipt_name_);
      model_.flows.push_back({sent.slice, slice});
    }
    return sent.to_pid;
  }

  bool in_interrupt(CpuId cpu) {
    const CpuTracks& tracks = cpu_tracks_[cpu];
    return is_open(tracks.irq) || is_open(tracks.softirq) || is_open(tracks.hrtimer);
  }

  /// No interrupt outlasts a context switch or a gap, so one that is still open lost its end.
  void abandon_interrupts(Timestamp ts, CpuId cpu) {
    for (const TrackId where : {cpu_tracks_[cpu].irq, cpu_tracks_[cpu].softirq, cpu_tracks_[cpu].hrtimer}) {
      if (where != none) slices_.abandon_all(ts, where);
    }
  }

 private:
  struct CpuTracks {
    TrackId irq = none;
    TrackId softirq = none;
    TrackId hrtimer = none;
  };

  struct ThreadTracks {
    TrackId workqueue = none;
    TrackId binder = none;
    TrackId reclaim = none;
    TrackId background_reclaim = none;
    TrackId fence_wait = none;
  };

  struct InFlight {
    RowId slice;
    std::int32_t to_pid;
    event::BinderSend::Kind kind;
  };

  bool is_open(TrackId track) { return track != none && slices_.innermost(track) != none; }

  bool innermost_is(TrackId track, StringId name) {
    const RowId slice = slices_.innermost(track);
    return slice != none && model_.slices.name[slice] == name;
  }

  TrackId track(TrackId& cached, Utid utid, std::uint32_t cpu, std::string_view name) {
    if (cached == none) {
      cached = slices_.track(
          {.kind = SliceKind::kernel, .utid = utid, .cpu = cpu, .name = model_.strings.intern(name)});
    }
    return cached;
  }

  TrackId track_of(event::KernelWork::Kind kind, CpuId cpu, Utid utid) {
    using Kind = event::KernelWork::Kind;
    if (kind == Kind::irq) return track(cpu_tracks_[cpu].irq, none, cpu, "irq");
    if (kind == Kind::softirq) return track(cpu_tracks_[cpu].softirq, none, cpu, "softirq");
    if (kind == Kind::hrtimer) return track(cpu_tracks_[cpu].hrtimer, none, cpu, "hrtimer");
    if (kind == Kind::reclaim) return track(thread_tracks_[utid].reclaim, utid, none, "reclaim");
    if (kind == Kind::background_reclaim)
      return track(thread_tracks_[utid].background_reclaim, utid, none, "background reclaim");
    if (kind == Kind::fence_wait) return track(thread_tracks_[utid].fence_wait, utid, none, "fence");
    return track(thread_tracks_[utid].workqueue, utid, none, "workqueue");
  }

  TrackId binder_track(Utid utid) { return track(thread_tracks_[utid].binder, utid, none, "binder"); }

  void end_if_innermost(Timestamp ts, TrackId track, StringId name) {
    if (innermost_is(track, name)) {
      slices_.end(ts, track);
    } else {
      slices_.count_unmatched_end();
    }
  }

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
