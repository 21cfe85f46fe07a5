#pragma once

#include <map>
#include <span>
#include <vector>

#include "trace/analysis/interval.hpp"

namespace zonetrace::trace {

class Explainer;
using ReasonId = std::uint32_t;

/// All the time that one reason took in slices of one base name.
struct Share {
  std::int64_t dur;
  ReasonId reason;
  /// The one of those slices that had the longest piece.
  RowId slice;
  std::uint32_t mean_khz;
};

/// Adds up an Explainer's segments. Where slices nest deeply or overlap, that would go over the same segments
/// again and again, so such a thread gets sums for blocks of segments, and for blocks of those blocks.
class ShareAdder {
 public:
  ShareAdder(Explainer& explainer, std::size_t threads) : explainer_(explainer), segments_added_(threads) {}

  /// Appends shares that add up to the spans, in no useful order. A span of no length has one share.
  void add_up(Utid utid, std::span<const Interval> spans, std::vector<Share>& out);

 private:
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

  static void merge_alike(Pieces& pieces);
  void add_segments(Utid utid, Interval span, Pieces& out);
  void add_blocks(Utid utid, Interval span, Pieces& out);
  const Pieces& block(Utid utid, std::size_t first, std::size_t size);

  Explainer& explainer_;
  /// For each thread, one by one.
  std::vector<std::size_t> segments_added_;
  /// By thread, first segment and number of segments.
  std::map<std::tuple<Utid, std::size_t, std::size_t>, Pieces> blocks_;
  Pieces pieces_;
};

}  // namespace zonetrace::trace
