#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "trace/analysis/why/state_reasons.hpp"

namespace zonetrace::trace {

using ReasonId = std::uint32_t;

/// Part of a thread's time with one reason and one innermost slice. It lasts until the next one starts.
struct Segment {
  Timestamp ts;
  ReasonId reason;
  RowId slice;
  std::uint32_t khz;
};

/// All the time that one reason took in slices of one base name.
struct Share {
  std::int64_t dur;
  ReasonId reason;
  /// The one of those slices that had the longest piece.
  RowId slice;
  std::uint32_t mean_khz;
};

/// Says what a thread's time went to. A thread's segments are worked out when they are first asked for.
class Explainer {
 public:
  explicit Explainer(const Model& model);

  const Model& model() const { return model_; }
  const Reason& reason(ReasonId id) const { return reasons_[id]; }
  ReasonId intern(const Reason& reason);

  /// They cover the whole trace.
  std::span<const Segment> segments(Utid utid);

  /// Calls `visit(segment, part)` for each part of `span`.
  template <class Visit>
  void for_each_part(Utid utid, Interval span, Visit visit) {
    const std::span<const Segment> all = segments(utid);
    auto at = std::partition_point(all.begin() + 1, all.end(),
                                   [&](const Segment& s) { return s.ts <= span.from; }) -
              1;
    do {
      visit(*at, span.within({at->ts, at + 1 == all.end() ? span.to : at[1].ts}));
    } while (++at != all.end() && at->ts < span.to);
  }

  /// Appends shares that add up to the spans, largest first. A span of no length has one share.
  void explain(Utid utid, std::span<const Interval> spans, std::vector<Share>& out);

  /// A number for the slice's base name; `none` for `none`.
  std::uint32_t group_of(RowId slice) const {
    return slice == none ? none : groups_[model_.slices.name[slice]];
  }
  std::string_view group_name(std::uint32_t group) const { return group_names_[group]; }

  /// The reason and where it fell, as far as that is not `subject` itself.
  std::string_view detail(const Share& share, RowId subject, std::string& scratch) const;

 private:
  struct Piece {
    std::uint64_t key;
    Share share;
  };

  Utid lock_owner(RowId slice) const;
  std::vector<Segment> make_segments(Utid utid);

  const Model& model_;
  StateReasons state_reasons_;
  RowsByKey slices_;
  std::vector<std::vector<Segment>> segments_;
  std::vector<Reason> reasons_;
  std::vector<std::string> descriptions_;
  FlatMap<Reason> reason_ids_;
  StringPool group_names_;
  /// By a slice's name.
  std::vector<std::uint32_t> groups_;
  FlatMap<StringId> owner_tids_;
  std::map<std::pair<std::int32_t, Timestamp>, Utid> threads_by_tid_;
  std::vector<Stretch> stretches_;
  std::vector<Piece> pieces_;
};

}  // namespace zonetrace::trace
