#pragma once

#include <map>
#include <span>
#include <tuple>

#include "trace/analysis/calls/binder_calls.hpp"
#include "trace/analysis/device/gpu_activity.hpp"
#include "trace/analysis/device/system_memory.hpp"
#include "trace/analysis/why/diagnosis/classifier.hpp"
#include "trace/analysis/why/diagnosis/core_speed.hpp"
#include "trace/analysis/why/diagnosis/diagnostician.hpp"

namespace zonetrace::trace {

/// Where the time of some work went. A wait for a thread that takes part in the work counts as what that
/// thread did.
struct Breakdown {
  struct Key {
    Diagnosis diagnosis;
    /// As in `running`.
    Utid role;
    /// Of the innermost slice; `none` for a wait for a CPU, which has nothing to do with the place.
    std::uint32_t base_name;
    Utid other;
    bool operator<(const Key& b) const {
      return std::tie(diagnosis, role, base_name, other) <
             std::tie(b.diagnosis, b.role, b.base_name, b.other);
    }
  };
  struct Entry {
    double dur = 0;
    /// The longest piece.
    Interval longest;
    Utid utid = none;
    ReasonId reason = none;
    RowId slice = none;
  };

  std::map<Key, Entry> entries;
  /// By thread, but `none` for the one that begins the work, so that instances on several threads compare.
  std::map<Utid, Running> running;
  double dur = 0;
  /// The time that the trace does not show.
  double doubt = 0;

  void add(const Breakdown& other, double weight);
};

struct Baseline : Breakdown {};

/// What is looked up to diagnose any work.
struct Diagnostician::Tools {
  explicit Tools(Explainer& of) : explainer(of), classify(of), speeds(of.model()) {}

  Breakdown break_down(const Work& work);
  const GpuActivity& gpu() { return gpu_activity ? *gpu_activity : gpu_activity.emplace(explainer.model()); }

  Explainer& explainer;
  Classifier classify;
  CoreSpeeds speeds;
  /// Once a call has had to be named.
  std::optional<BinderCalls> calls;
  /// Once memory has been to blame.
  std::optional<SystemMemory> memory;
  std::optional<GpuActivity> gpu_activity;
};

}  // namespace zonetrace::trace
