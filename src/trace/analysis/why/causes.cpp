#include <array>
#include <future>

#include "trace/analysis/view_maker.hpp"
#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {
namespace {

struct CauseRow {
  Share share;
  RowId subject;
  /// Which of the explainers knows its reason.
  std::uint32_t half;
};

/// A million rows are asked for at once, so each is only a Share, and its text is made when it is read.
struct CauseRows {
  std::array<std::shared_ptr<Explainer>, 2> explainers;
  std::vector<CauseRow> rows;

  const Share& share(std::size_t row) const { return rows[row].share; }
  RowId subject(std::size_t row) const { return rows[row].subject; }
  const Explainer& explainer(std::size_t row) const { return *explainers[rows[row].half]; }
  const Reason& reason(std::size_t row) const { return explainer(row).reason(share(row).reason); }
};

CauseRows explain_in_turn(const std::shared_ptr<Explainer>& explainer, const std::vector<Subject>& list) {
  CauseRows all{{explainer}};
  std::vector<Share> shares;
  for (const Subject& subject : list) {
    shares.clear();
    explain_subject(*explainer, subject, shares);
    for (const Share& share : shares) all.rows.push_back({share, subject.slice, 0});
  }
  return all;
}

/// Many subjects are shared between two explainers, each with its own threads and on a core of its own.
CauseRows explain_all(const std::shared_ptr<const Model>& model, const std::shared_ptr<Explainer>& explainer,
                      const std::vector<Subject>& list) {
  constexpr std::size_t worth_sharing = 4096;
  if (list.size() < worth_sharing) return explain_in_turn(explainer, list);
  const auto half_of = [](const Subject& subject) {
    return static_cast<std::uint32_t>(hash_of(subject.utid) & 1);
  };
  // In time order, each search lands near the last one, in memory that is still in the cache.
  const RowsByKey by_slice(list.size(), model->slices.ts.size() + 1,
                           [&](RowId i) { return list[i].slice == none ? 0 : list[i].slice; });

  struct Half {
    std::vector<Share> shares;
    /// For each of its subjects, where that one's shares start and end.
    std::vector<std::pair<RowId, RowId>> ranges;
  };
  CauseRows all{{explainer}};
  const auto explain_half = [&](std::uint32_t number) {
    if (!all.explainers[number]) all.explainers[number] = shared_explainer(model);
    Half half{{}, std::vector<std::pair<RowId, RowId>>(list.size())};
    half.shares.reserve(2 * list.size());
    for (const RowId i : by_slice.all()) {
      if (half_of(list[i]) != number) continue;
      const auto first = static_cast<RowId>(half.shares.size());
      explain_subject(*all.explainers[number], list[i], half.shares);
      half.ranges[i] = {first, static_cast<RowId>(half.shares.size())};
    }
    return half;
  };
  auto second = std::async(explain_half, 1);
  const std::array<Half, 2> halves = {explain_half(0), second.get()};

  all.rows.reserve(halves[0].shares.size() + halves[1].shares.size());
  for (std::size_t i = 0; i < list.size(); ++i) {
    const std::uint32_t number = half_of(list[i]);
    const auto [first, end] = halves[number].ranges[i];
    for (RowId at = first; at < end; ++at)
      all.rows.push_back({halves[number].shares[at], list[i].slice, number});
  }
  return all;
}

}  // namespace

void explain_subject(Explainer& explainer, const Subject& subject, std::vector<Share>& out) {
  if (subject.utid != none) return explainer.explain(subject.utid, {&subject.span, 1}, out);
  const std::uint32_t cpu = explainer.model().slice_track(subject.slice).cpu;
  const bool has_end = explainer.model().slices.dur[subject.slice].is_known();
  const Reason reason =
      !has_end ? Reason{.circumstance = cpu == none ? Circumstance::end_unknown : Circumstance::events_lost}
      : cpu == none ? Reason{}
                    : Reason{Cause::running, Circumstance::in_interrupt, {}, false, cpu};
  out.push_back({subject.span.length(), explainer.intern(reason), none, 0});
}

std::shared_ptr<Explainer> shared_explainer(const std::shared_ptr<const Model>& model) {
  return {new Explainer(*model), [model](const Explainer* explainer) { delete explainer; }};
}

Table causes_table(const std::shared_ptr<const Model>& model, const std::shared_ptr<Explainer>& explainer,
                   const Subjects& subjects) {
  const auto rows = std::make_shared<const CauseRows>(explain_all(model, explainer, subjects.list));
  ViewMaker t(model, rows->rows.size());
  t.integer("slice_id", t.rows(),
            [rows](const Model&, std::size_t r) { return id_or_null(rows->subject(r)); });
  t.text("cause", 4, [rows](const Model&, std::size_t r) { return name_of(rows->reason(r).cause); });
  t.text("detail", t.rows(), [rows](const Model&, std::size_t r, std::string& scratch) {
    return rows->explainer(r).detail(rows->share(r), rows->subject(r), scratch);
  });
  t.duration("dur", [rows](const Model&, std::size_t r) { return rows->share(r).dur; });
  t.text("core_class", 3, [rows](const Model& m, std::size_t r) {
    const std::uint32_t cpu = rows->reason(r).cpu;
    return cpu == none ? Cell() : word_or_null(m.cpu(cpu).core_class);
  });
  t.thread_columns([rows](const Model&, std::size_t r) { return rows->reason(r).other; }, "other_tid",
                   "other_name");
  t.text("blocked_function", 20,
         [rows](const Model& m, std::size_t r) { return text_or_null(m, rows->reason(r).function); });
  t.text("in_slice", 100, [rows](const Model&, std::size_t r) {
    const RowId slice = rows->share(r).dur == 0 ? rows->subject(r) : rows->share(r).slice;
    return slice == none ? Cell() : Cell(rows->explainer(r).base_names().of(slice));
  });
  t.integer("khz", 20, [rows](const Model&, std::size_t r) {
    return rows->share(r).mean_khz == 0 ? Cell() : Cell(std::int64_t{rows->share(r).mean_khz});
  });
  const auto owner = [rows](const Model&, std::size_t r) {
    return rows->reason(r).link == Link::lock ? rows->reason(r).peer : none;
  };
  t.thread_columns(owner, "owner_tid", "owner_name");
  return with_notes(t.finish().table, subjects.notes);
}

Table subjects_table(const Model& m, const Subjects& subjects) {
  TableBuilder table({{"slice_id"},
                      {"name"},
                      {"ts", Unit::timestamp},
                      {"dur", Unit::duration},
                      {"ended"},
                      {"tid"},
                      {"thread_name"}});
  for (const auto& [slice, utid, span] : subjects.list) {
    table.add_row({Value::from(id_or_null(slice)), slice == none ? Value() : m.strings[m.slices.name[slice]],
                   span.from, span.length(), slice == none || m.slices.dur[slice].is_known(), tid_of(m, utid),
                   thread_name_of(m, utid)});
  }
  return with_notes(std::move(table).finish(), subjects.notes);
}

MainCause main_cause(Explainer& explainer, std::span<const Subject> parts) {
  struct Total {
    std::int64_t dur = -1;
    Share largest{-1};
    RowId subject = none;
  };
  // One for each cause, and the last for the time that may belong to any of them.
  std::array<Total, static_cast<std::size_t>(Cause::unknown) + 2> totals;
  std::vector<Share> shares;
  for (const Subject& part : parts) {
    shares.clear();
    explain_subject(explainer, part, shares);
    for (const Share& share : shares) {
      const Reason& reason = explainer.reason(share.reason);
      Total& total = reason.is_doubt() ? totals.back() : totals[static_cast<std::size_t>(reason.cause)];
      total.dur = std::max<std::int64_t>(total.dur, 0) + share.dur;
      if (share.dur > total.largest.dur) total = {total.dur, share, part.slice};
    }
  }
  std::stable_sort(totals.begin(), totals.end() - 1,
                   [](const Total& a, const Total& b) { return a.dur > b.dur; });
  const Total& doubt = totals.back();
  const bool may_be_overtaken =
      doubt.dur > 0 && totals[0].dur <= std::max<std::int64_t>(totals[1].dur, 0) + doubt.dur;
  const Total& most = may_be_overtaken || totals[0].dur < 0 ? doubt : totals[0];
  if (most.dur < 0) return {};
  std::string scratch;
  return {name_of(explainer.reason(most.largest.reason).cause),
          explainer.detail(most.largest, most.subject, scratch)};
}

MainCause cause_so_far(MainCause main) {
  if (main.cause.is_null() || main.cause == Value(name_of(Cause::unknown))) return main;
  return {name_of(Cause::unknown), "the trace holds only a part of it, which is mainly " + main.cause.text() +
                                       ": " + main.detail.text()};
}

}  // namespace zonetrace::trace
