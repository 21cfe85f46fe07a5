#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "trace/analysis/why/shares.hpp"
#include "trace/analysis/why/state_reasons.hpp"
#include "trace/model/base_names.hpp"

namespace zonetrace::trace {

/// Part of a thread's time with one reason and one innermost slice. It lasts until the next one starts.
struct Segment {
  Timestamp ts;
  ReasonId reason;
  RowId slice;
  std::uint32_t khz;
  /// As in Stretch.
  std::uint32_t contended_cpu = none;
};

/// The one in force at that time, or the first.
inline std::size_t segment_at(std::span<const Segment> all, Timestamp ts) {
  const auto has_started = [ts](const Segment& segment) { return segment.ts <= ts; };
  return static_cast<std::size_t>(std::partition_point(all.begin() + 1, all.end(), has_started) -
                                  all.begin() - 1);
}

/// What is looked up to explain any thread. It never changes, so explainers on several threads share one.
struct ExplainerIndex {
  explicit ExplainerIndex(const Model& m);
  Utid lock_owner(RowId slice) const;

  const Model& model;
  StateReasons state_reasons;
  RowsByKey slices;
  const BaseNames& base_names;
  /// By a slice's name.
  FlatMap<StringId> owner_tids;
  std::map<std::pair<std::int32_t, Timestamp>, Utid> threads_by_tid;
};

/// Says what a thread's time went to. A thread's segments are worked out when they are first asked for.
class Explainer {
 public:
  explicit Explainer(const Model& model) : Explainer(std::make_shared<const ExplainerIndex>(model)) {}
  explicit Explainer(std::shared_ptr<const ExplainerIndex> index);

  const std::shared_ptr<const ExplainerIndex>& index() const { return index_; }
  const Model& model() const { return index_->model; }
  const BaseNames& base_names() const { return index_->base_names; }
  const Reason& reason(ReasonId id) const { return reasons_[id]; }
  ReasonId intern(const Reason& reason);

  /// They cover the whole trace.
  std::span<const Segment> segments(Utid utid);

  /// Calls `visit(segment, part)` for each segment that has a part in `span`.
  template <class Visit>
  void for_each_segment(Utid utid, Interval span, Visit visit) {
    const std::span<const Segment> all = segments(utid);
    std::size_t at = segment_at(all, span.from);
    do {
      visit(all[at], span.within({all[at].ts, at + 1 == all.size() ? span.to : all[at + 1].ts}));
    } while (++at < all.size() && all[at].ts < span.to);
  }

  /// Likewise, but a wait for a contended CPU comes as a segment for each holder.
  template <class Visit>
  void for_each_part(Utid utid, Interval span, Visit visit) {
    for_each_segment(utid, span, [&](const Segment& segment, Interval part) {
      if (segment.contended_cpu == none) return visit(segment, part);
      for (const auto& [held, when] : split_by_holder(segment, part)) visit(held, when);
    });
  }

  /// About how often for_each_part() would call `visit`, found without doing so.
  std::size_t count_parts(Utid utid, Interval span);

  /// Appends shares that add up to the spans, largest first. A span of no length has one share.
  void explain(Utid utid, std::span<const Interval> spans, std::vector<Share>& out);

  /// The reason and where it fell, as far as that is not `subject` itself.
  std::string_view detail(const Share& share, RowId subject, std::string& scratch) const;

 private:
  std::vector<Segment> make_segments(Utid utid);
  std::vector<std::pair<Segment, Interval>> split_by_holder(const Segment& wait, Interval part);

  std::shared_ptr<const ExplainerIndex> index_;
  std::vector<std::vector<Segment>> segments_;
  /// For each segment of the threads that count_parts() was asked about, the parts before it.
  std::map<Utid, std::vector<std::size_t>> parts_before_;
  ShareAdder adder_;
  std::vector<Reason> reasons_;
  std::vector<std::string> descriptions_;
  FlatMap<Reason> reason_ids_;
  std::vector<Stretch> stretches_;
};

}  // namespace zonetrace::trace
