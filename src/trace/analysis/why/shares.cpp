// Adds up an Explainer's segments. Where slices nest deeply or overlap, that would go over the same segments
// again and again, so such a thread gets sums for blocks of segments, and for blocks of those blocks.
#include <cmath>
#include <tuple>

#include "trace/analysis/why/explainer.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::size_t smallest_block = 16;
constexpr std::size_t blocks_in_a_block = 4;
/// Blocks take memory, so they wait until a thread's segments have been added up this often.
constexpr std::size_t passes_without_blocks = 16;

}  // namespace

const std::vector<Share>& Explainer::explain(Utid utid, std::span<const Interval> spans) {
  shares_.clear();
  pieces_.clear();
  const bool by_blocks = pieces_added_[utid] > passes_without_blocks * segments(utid).size();
  for (const Interval span : spans)
    by_blocks ? add_blocks(utid, span, pieces_) : add_segments(utid, span, pieces_);
  pieces_added_[utid] += pieces_.size();
  if (pieces_.size() > 1) merge_alike(pieces_);
  for (const Piece& piece : pieces_) {
    Share& share = shares_.emplace_back(piece.share);
    if (piece.clocked > 0)
      share.mean_khz =
          static_cast<std::uint32_t>(std::lround(piece.cycles / static_cast<double>(piece.clocked)));
  }
  // Ties go by what the rows say, because the numbers of reasons depend on what was asked before.
  const auto said = [this](const Share& share) {
    return std::tie(share.slice, descriptions_[share.reason], reason(share.reason).cause,
                    reason(share.reason).cpu);
  };
  std::sort(shares_.begin(), shares_.end(), [&](const Share& a, const Share& b) {
    return a.dur != b.dur ? a.dur > b.dur : said(a) < said(b);
  });
  return shares_;
}

void Explainer::merge_alike(Pieces& pieces) {
  std::sort(pieces.begin(), pieces.end(), [](const Piece& a, const Piece& b) {
    return std::tie(a.key, b.longest, a.share.slice) < std::tie(b.key, a.longest, b.share.slice);
  });
  auto sum = pieces.begin();
  for (auto piece = sum + 1; piece != pieces.end(); ++piece) {
    if (piece->key != sum->key) {
      *++sum = *piece;
      continue;
    }
    sum->share.dur += piece->share.dur;
    sum->cycles += piece->cycles;
    sum->clocked += piece->clocked;
  }
  pieces.erase(sum + 1, pieces.end());
}

void Explainer::add_segments(Utid utid, Interval span, Pieces& out) {
  for_each_part(utid, span, [&](const Segment& segment, Interval part) {
    const std::int64_t dur = part.length();
    out.push_back({.key = std::uint64_t{segment.reason} << 32 | base_names().id_of(segment.slice),
                   .share = {dur, segment.reason, segment.slice, segment.khz},
                   .longest = dur,
                   .cycles = static_cast<double>(dur) * segment.khz,
                   .clocked = segment.khz == 0 ? 0 : dur});
  });
}

void Explainer::add_blocks(Utid utid, Interval span, Pieces& out) {
  const std::span<const Segment> all = segments(utid);
  std::size_t at = (segment_at(all, span.from) / smallest_block + 1) * smallest_block;
  const std::size_t end = segment_at(all, span.to) / smallest_block * smallest_block;
  if (at >= end) return add_segments(utid, span, out);

  add_segments(utid, {span.from, all[at].ts}, out);
  while (at < end) {
    std::size_t size = smallest_block;
    while (at % (size * blocks_in_a_block) == 0 && at + size * blocks_in_a_block <= end)
      size *= blocks_in_a_block;
    const Pieces& sums = block(utid, at, size);
    out.insert(out.end(), sums.begin(), sums.end());
    at += size;
  }
  if (all[end].ts < span.to) add_segments(utid, {all[end].ts, span.to}, out);
}

const Explainer::Pieces& Explainer::block(Utid utid, std::size_t first, std::size_t size) {
  Pieces& known = blocks_[{utid, first, size}];
  if (!known.empty()) return known;
  Pieces pieces;
  if (size == smallest_block) {
    const std::span<const Segment> all = segments(utid);
    add_segments(utid, {all[first].ts, all[first + size].ts}, pieces);
  } else {
    for (std::size_t at = first; at < first + size; at += size / blocks_in_a_block) {
      const Pieces& part = block(utid, at, size / blocks_in_a_block);
      pieces.insert(pieces.end(), part.begin(), part.end());
    }
  }
  merge_alike(pieces);
  known.assign(pieces.begin(), pieces.end());
  return known;
}

}  // namespace zonetrace::trace
