#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "trace/analysis/why/diagnosis/diagnosis.hpp"
#include "trace/analysis/why/explainer.hpp"

namespace zonetrace::trace {

/// What is to be diagnosed: a slice, a frame or a start, as the stretches of the threads that did it.
struct Work {
  /// In time order, and without overlap.
  std::vector<Subject> parts;
  /// The threads of its process that it waits for take part in it, as a game's logic does in the frames of
  /// its render thread. Their running is then `own_work` and not `other_thread`.
  bool is_pipeline = false;
};

class GpuActivity;

/// For a verdict on a thread: that thread's time in the work, or all of the work if it is one that those
/// waited for.
Subject stretch_that_shows(const Verdict& verdict, const Work& work);

/// Where the time of the usual instances of some work goes.
struct Baseline;
/// Null if there is nothing to compare with.
using Typical = std::shared_ptr<const Baseline>;

/// Which of so many instances, in the order of their durations, stand for the typical one: a few of the
/// middle half.
std::vector<std::size_t> typical_ranks(std::size_t instances);

/// Says why work took longer than it usually does. It is cheap to make, and remembers what it looks up.
class Diagnostician {
 public:
  struct Tools;

  explicit Diagnostician(Explainer& explainer) : explainer_(explainer) {}

  Explainer& explainer() const { return explainer_; }
  const Model& model() const { return explainer_.model(); }

  /// From all the instances that went well, such as a layer's frames that were on time. It looks at only a
  /// few of them, around the median duration.
  Typical typical_of(std::span<const Work> instances);
  /// From those few.
  Typical mean_of(std::span<const Work> sample);
  /// One for each diagnosis that added time, costliest first. Without a typical instance, all the time
  /// counts. The budget, if there is one, tells slow cores from work that no core would have finished in
  /// time.
  std::vector<Verdict> verdicts(const Work& work, const Typical& typical = {},
                                std::optional<std::int64_t> budget = {});
  /// The first of those, or `unknown` if time that the trace does not show could have made it another.
  Verdict verdict(const Work& work, const Typical& typical = {}, std::optional<std::int64_t> budget = {});
  /// The diagnosis of each of a subject's shares, appended to `out`.
  void of_shares(const Subject& subject, std::span<const Share> shares, const Typical& typical,
                 std::vector<Diagnosis>& out);
  const GpuActivity& gpu();

 private:
  Tools& tools();

  Explainer& explainer_;
  std::shared_ptr<Tools> tools_;
};

}  // namespace zonetrace::trace
