#include "laws/claims.hpp"

#include <map>

#include "trace/analysis/rows_by_key.hpp"
#include "trace/model/trace_access.hpp"
#include "trace/model/words.hpp"
#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

using trace::Interval;
using trace::Model;
using trace::none;
using trace::RowId;

/// A slice that nothing is asserted of.
constexpr RowId unplaced = none - 1;

/// Empty for what says nothing.
using Words = std::vector<std::string>;

struct Claim {
  std::size_t row;
  Words subject;
  Words particulars;
  Words verdicts;
  std::vector<std::int64_t> amounts;
  bool is_sure = true;
  bool is_estimate = false;
};

std::string word_of(const Value& value) {
  if (value.is_null() || value == Value("unknown")) return "";
  return value.is_text() ? "'" + value.text() : std::to_string(value.integer());
}

std::int32_t tid_of(const Model& m, trace::Utid utid) { return utid == none ? -1 : m.threads[utid].tid; }

/// For each slice of `part`, that of `whole`; or `none`. One that began before a cut starts where the cut
/// does.
std::vector<RowId> match_slices(const Model& whole, const Model& part) {
  using Key = std::tuple<trace::Timestamp, std::string_view, std::int32_t, std::uint32_t>;
  const auto key_of = [&](const Model& m, RowId row) {
    return Key{std::max(m.slices.ts[row], part.first_ts()), m.strings[m.slices.name[row]],
               tid_of(m, m.slice_track(row).utid), m.slice_track(row).cpu};
  };
  std::multimap<Key, RowId> unmatched;
  for (RowId row = 0; row < whole.slices.ts.size(); ++row) {
    const Interval span = reach_of_slice(whole, row);
    if (span.to > part.first_ts() || span.from >= part.first_ts()) unmatched.emplace(key_of(whole, row), row);
  }
  std::vector<RowId> matches(part.slices.ts.size(), none);
  for (RowId row = 0; row < matches.size(); ++row) {
    const auto [first, end] = unmatched.equal_range(key_of(part, row));
    if (first == end) {
      const bool is_carried_over = part.slice_track(row).kind == trace::SliceKind::kernel &&
                                   part.slices.ts[row] == part.first_ts() && !part.slices.dur[row].is_known();
      if (is_carried_over) matches[row] = unplaced;
      continue;
    }
    // Nothing says what is true of a slice that never ends in the whole trace either.
    matches[row] = whole.slices.dur[first->second].is_open() && !part.slices.dur[row].is_known()
                       ? unplaced
                       : first->second;
    unmatched.erase(first);
  }
  return matches;
}

std::vector<Claim> claims_of(const Assertions::Source& source, const std::vector<RowId>& slices) {
  const Table& table = source.table;
  const auto columns = [&](std::string_view names) {
    std::vector<std::size_t> found;
    while (!names.empty()) found.push_back(table.find_column(trace::take_word(names)).value());
    return found;
  };
  const auto subject = columns(source.claims.subject), particulars = columns(source.claims.particulars);
  const auto verdicts = columns(source.claims.verdicts), amounts = columns(source.claims.amounts);
  const auto if_known = columns(source.claims.if_known), unless = columns(source.claims.unless);
  const auto dur = table.find_column("dur");
  std::vector<Claim> claims;
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    Claim claim{row};
    const auto words = [&](const std::vector<std::size_t>& wanted) {
      Words all;
      for (const std::size_t column : wanted) {
        const std::string& name = table.columns()[column].name;
        const Value value = table.at(row, column);
        const bool is_slice = name == "slice_id" || (source.name == "slice" && name == "id");
        all.push_back(word_of(
            is_slice && !slices.empty() ? Value(slices[static_cast<std::size_t>(value.integer())]) : value));
        // Of a binder call that crosses a cut's start, the cut has the earlier parts too, with no duration.
        if (is_slice && !slices.empty() && slices[static_cast<std::size_t>(value.integer())] == unplaced)
          claim.is_sure = false;
        // What has no duration may have begun earlier.
        if (name == "ts" && dur && table.at(row, *dur).is_null() && !slices.empty() && if_known.empty())
          all.back().clear();
        claim.is_sure = claim.is_sure && !(value == Value("unknown") && &wanted == &subject);
      }
      return all;
    };
    claim.subject = words(subject);
    claim.particulars = words(particulars);
    claim.verdicts = words(verdicts);
    for (const std::size_t column : amounts)
      claim.amounts.push_back(table.at(row, column).is_null() ? 0 : table.at(row, column).integer());
    // It rests on the budget of each frame.
    claim.is_estimate = source.name == "finding" && table.at(row, "kind") == Value("missed_frames");
    if (verdicts.empty() && std::ranges::count(claim.amounts, 0) == std::ssize(amounts))
      claim.is_sure = false;
    if (!if_known.empty() && table.at(row, if_known[0]).is_null()) claim.is_sure = false;
    if (!unless.empty() && table.at(row, unless[0]) == Value(1)) claim.is_sure = false;
    claims.push_back(std::move(claim));
  }
  return claims;
}

bool agrees(const Words& said, const Words& truth) {
  return std::ranges::equal(said, truth,
                            [](const std::string& a, const std::string& b) { return a.empty() || a == b; });
}

/// Calls `report(claim)` for the claims that `truths` do not bear out. An unknown subject stands for any.
void check(const std::vector<Claim>& claims, const std::vector<Claim>& truths, bool with_particulars,
           const std::function<void(const Claim&, const std::vector<const Claim*>&)>& report) {
  std::map<Words, std::vector<const Claim*>> by_subject;
  for (const Claim& truth : truths) by_subject[truth.subject].push_back(&truth);
  std::map<std::pair<Words, Words>, std::vector<std::int64_t>> sums;
  for (const Claim& claim : claims) {
    if (!claim.is_sure) continue;
    const Words particulars = with_particulars ? claim.particulars : Words(claim.particulars.size());
    std::vector<const Claim*> alike = by_subject[claim.subject];
    if (std::ranges::count(claim.subject, "") > 0) {
      alike.clear();
      for (const Claim& truth : truths) {
        if (agrees(claim.subject, truth.subject)) alike.push_back(&truth);
      }
    }
    std::vector<std::int64_t>& sum = sums[{claim.subject, particulars}];
    sum.resize(claim.amounts.size());
    std::vector<std::int64_t> most(sum.size());
    bool is_borne_out = false;
    for (const Claim* truth : alike) {
      if (!agrees(particulars, truth->particulars)) continue;
      is_borne_out = is_borne_out || agrees(claim.verdicts, truth->verdicts);
      std::ranges::transform(most, truth->amounts, most.begin(), std::plus());
    }
    std::ranges::transform(sum, claim.amounts, sum.begin(), std::plus());
    const auto fits = [&](std::int64_t said, std::int64_t truth) {
      return said <= truth + (claim.is_estimate ? truth / 100 : 0);
    };
    if (!is_borne_out || !std::ranges::equal(sum, most, fits)) report(claim, alike);
  }
}

/// Every state of `part` that has a duration lies within the same state of `whole`.
void check_states(const Model& whole, const Model& part, std::vector<std::string>& broken) {
  std::map<std::pair<std::int32_t, trace::Timestamp>, RowId> by_start;
  for (RowId row = 0; row < whole.states.ts.size(); ++row)
    by_start[{tid_of(whole, whole.states.utid[row]), whole.states.ts[row]}] = row;
  for (RowId row = 0; row < part.states.ts.size(); ++row) {
    const Interval span = part.reach_of(part.states.ts[row], part.states.dur[row]);
    if (!part.states.dur[row].is_known() || span.length() == 0) continue;
    const std::int32_t tid = tid_of(part, part.states.utid[row]);
    const auto later = by_start.upper_bound({tid, span.from});
    const RowId truth =
        later == by_start.begin() || std::prev(later)->first.first != tid ? none : std::prev(later)->second;
    if (truth == none || whole.states.state[truth] != part.states.state[row] ||
        whole.reach_of(whole.states.ts[truth], whole.states.dur[truth]).to != span.to)
      broken.push_back("the state of " + std::to_string(tid) + " at " + std::to_string(span.from) +
                       " is false");
  }
}

}  // namespace

Assertions::Assertions(const Trace& trace, bool in_full) : trace_(trace) {
  sources_.push_back({"slice",
                      {.subject = "id", .verdicts = "dur self_dur", .is_local = true},
                      trace.table("slice").value()});
  for (const trace::Analysis& analysis : trace::analyses()) {
    const auto unabridged = in_full ? analysis.claims.unabridged : nullptr;
    sources_.push_back(
        {analysis.name(), analysis.claims,
         unabridged != nullptr ? unabridged(trace::model_of(trace)) : trace.table(analysis.name()).value()});
  }
}

std::vector<std::string> Assertions::broken_by(const Assertions& part, const IsKept& is_kept) const {
  const Model& whole = *trace::model_of(trace_);
  const std::vector<RowId> slices = match_slices(whole, *trace::model_of(part.trace_));
  const Table& all_slices = sources_.front().table;
  std::vector<std::string> broken;
  check_states(whole, *trace::model_of(part.trace_), broken);
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const Source& source = sources_[i];
    const auto reporter = [&](const char* fault, const Table& own, const Table& other) {
      return [&, fault](const Claim& claim, const std::vector<const Claim*>& alike) {
        std::vector<std::uint32_t> rows;
        for (std::size_t at = 0; at < std::min<std::size_t>(alike.size(), 4); ++at)
          rows.push_back(static_cast<std::uint32_t>(alike[at]->row));
        broken.push_back(std::string(source.name) + fault +
                         rows_of(own.with_rows({static_cast<std::uint32_t>(claim.row)})) + "\n    against " +
                         rows_of(other.with_rows(rows)));
      };
    };
    std::vector<Claim> truths = claims_of(source, {});
    const std::vector<Claim> claims = claims_of(part.sources_[i], slices);
    check(claims, truths, true, reporter(" is false: ", part.sources_[i].table, source.table));

    const bool is_of_slices = source.claims.subject.starts_with("slice_id");
    if (!source.claims.is_local) continue;
    std::erase_if(truths, [&](const Claim& truth) {
      const Table& table = is_of_slices ? all_slices : source.table;
      const auto row = is_of_slices
                           ? static_cast<std::size_t>(source.table.at(truth.row, "slice_id").integer())
                           : truth.row;
      const auto cell = [&](std::string_view name) {
        return table.find_column(name) ? table.at(row, name) : Value();
      };
      // A buffer's frame is told from the buffer before it and from its surface's rate.
      return cell("dur").is_null() || cell("source") == Value("buffer") ||
             (cell("kind").is_text() && cell("kind") != Value("thread")) ||
             !is_kept({cell("ts").integer(), cell("ts").integer() + cell("dur").integer()}, cell("tid"),
                      cell("pid"));
    });
    check(truths, claims, false, reporter(" has changed: ", source.table, part.sources_[i].table));
  }
  return broken;
}

}  // namespace zonetrace::test
