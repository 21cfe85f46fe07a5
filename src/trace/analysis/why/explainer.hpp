#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "trace/analysis/rows_by_key.hpp"
#include "trace/analysis/why/reason.hpp"
#include "trace/model/base_names.hpp"

namespace zonetrace::trace {

using ReasonId = std::uint32_t;

/// What is to be explained: a slice, or with `none` a stretch of a thread.
struct Subject {
  RowId slice;
  /// The thread that does the work; `none` for an interrupt.
  Utid utid;
  Interval span;
};

/// All the time that one reason took in slices of one base name.
struct Share {
  std::int64_t dur;
  ReasonId reason;
  /// The one of those slices that had the longest piece.
  RowId slice;
  std::uint32_t mean_khz;
};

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
  return std::ranges::upper_bound(all.begin() + 1, all.end(), ts, {}, &Segment::ts) - all.begin() - 1;
}

/// Says what a thread's time went to. A thread's segments are worked out when they are first asked for.
class Explainer {
 public:
  explicit Explainer(const Model& model);

  const Model& model() const { return model_; }
  const BaseNames& base_names() const { return base_names_; }
  const Reason& reason(ReasonId id) const { return reasons_[id]; }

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

  /// Shares that add up to the spans, largest first; they last until the next call. A span of no length has
  /// one share.
  const std::vector<Share>& explain(Utid utid, std::span<const Interval> spans);
  const std::vector<Share>& explain(const Subject& subject);

  /// The reason and where it fell, as far as that is not `subject` itself.
  std::string_view detail(const Share& share, RowId subject, std::string& scratch) const;

 private:
  struct Index;
  /// A Share that is still being added up.
  struct Piece {
    /// The reason and the base name.
    std::uint64_t key;
    Share share;
    std::int64_t longest;
    double cycles;
    /// The time for which the clock is known.
    std::int64_t clocked;
  };
  using Pieces = std::vector<Piece>;

  ReasonId intern(const Reason& reason);
  /// They cover the whole trace.
  std::span<const Segment> segments(Utid utid);
  std::vector<std::pair<Segment, Interval>> split_by_holder(const Segment& wait, Interval part);
  static void merge_alike(Pieces& pieces);
  void add_segments(Utid utid, Interval span, Pieces& out);
  void add_blocks(Utid utid, Interval span, Pieces& out);
  const Pieces& block(Utid utid, std::size_t first, std::size_t size);

  const Model& model_;
  const BaseNames& base_names_;
  /// It never changes, so copies of an explainer on several threads share it.
  std::shared_ptr<const Index> index_;
  std::vector<std::vector<Segment>> segments_;
  /// For each segment of the threads that count_parts() was asked about, the parts before it.
  std::map<Utid, std::vector<std::size_t>> parts_before_;
  /// For each thread, how many pieces explain() has gone over.
  std::vector<std::size_t> pieces_added_;
  /// By thread, first segment and number of segments.
  std::map<std::tuple<Utid, std::size_t, std::size_t>, Pieces> blocks_;
  std::vector<Reason> reasons_;
  std::vector<std::string> descriptions_;
  FlatMap<Reason> reason_ids_;
  std::vector<Stretch> stretches_;
  Pieces pieces_;
  std::vector<Share> shares_;
};

}  // namespace zonetrace::trace
