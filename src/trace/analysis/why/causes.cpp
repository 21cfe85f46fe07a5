#include <array>
#include <atomic>
#include <future>

#include "table/thread_count.hpp"
#include "trace/analysis/device/counter_means.hpp"
#include "trace/analysis/results.hpp"
#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {
namespace {

struct CauseRow {
  Share share;
  RowId subject;
  /// Which of the explainers knows its reason.
  std::uint16_t worker;
  Diagnosis diagnosis;
};

/// A million rows are asked for at once, so each is only a Share, and its text is made when it is read.
struct CauseRows {
  /// Each has its explainer.
  std::vector<std::shared_ptr<SliceDiagnoses>> workers;
  std::vector<CauseRow> rows;

  const Share& share(std::size_t row) const { return rows[row].share; }
  RowId subject(std::size_t row) const { return rows[row].subject; }
  const Explainer& explainer(std::size_t row) const { return workers[rows[row].worker]->explainer(); }
  const Reason& reason(std::size_t row) const { return explainer(row).reason(share(row).reason); }
};

void add_cause_rows(SliceDiagnoses& diagnoses, const Subject& subject, std::size_t worker,
                    std::vector<CauseRow>& rows) {
  thread_local std::vector<Diagnosis> each;
  each.clear();
  const std::vector<Share>& shares = diagnoses.explainer().explain(subject);
  diagnoses.of_shares(subject, shares, each);
  for (std::size_t i = 0; i < shares.size(); ++i)
    rows.push_back({shares[i], subject.slice, static_cast<std::uint16_t>(worker), each[i]});
}

/// Many subjects are shared among the cores. Each worker has an explainer of its own, and takes all the
/// subjects of one thread at a time, so that no thread's segments are made twice.
CauseRows explain_all(const std::shared_ptr<SliceDiagnoses>& diagnoses, const std::vector<Subject>& list) {
  constexpr std::size_t worth_a_worker = 2048;
  CauseRows all{{diagnoses}};
  if (list.size() < 2 * worth_a_worker) {
    for (const Subject& subject : list) add_cause_rows(*diagnoses, subject, 0, all.rows);
    return all;
  }
  const std::size_t workers = std::min(table::thread_count(), list.size() / worth_a_worker);
  const Model& m = diagnoses->explainer().model();
  // In time order, each search lands near the last one, in memory that is still in the cache.
  const RowsByKey by_slice(list.size(), m.slices.ts.size() + 1,
                           [&](RowId i) { return list[i].slice == none ? 0 : list[i].slice; });
  const Rows in_time_order = by_slice.all();
  // The first stands for `none`, as interrupts have no thread.
  std::vector<Utid> threads(m.threads.size() + 1);
  const RowsByKey by_thread(list.size(), threads.size(),
                            [&](RowId at) { return list[in_time_order[at]].utid + 1; });
  // The busiest go first, or one worker would finish them alone.
  std::iota(threads.begin(), threads.end(), 0);
  std::ranges::sort(threads, std::greater(), [&](Utid utid) { return by_thread[utid].size(); });

  struct Range {
    std::uint32_t worker, first, end;
  };
  std::vector<Range> ranges(list.size());
  std::atomic<std::size_t> taken = 0;
  while (all.workers.size() < workers)
    all.workers.push_back(
        shared_diagnoses(std::make_shared<Explainer>(diagnoses->explainer()), diagnoses.get()));
  const auto work = [&](std::uint32_t worker) {
    std::vector<CauseRow> rows;
    rows.reserve(4 * list.size() / workers);
    for (std::size_t next = taken++; next < threads.size(); next = taken++) {
      for (const RowId at : by_thread[threads[next]]) {
        const auto first = static_cast<RowId>(rows.size());
        add_cause_rows(*all.workers[worker], list[in_time_order[at]], worker, rows);
        ranges[in_time_order[at]] = {worker, first, static_cast<RowId>(rows.size())};
      }
    }
    return rows;
  };
  std::vector<std::future<std::vector<CauseRow>>> others;
  for (std::uint32_t worker = 1; worker < workers; ++worker) others.push_back(std::async(work, worker));
  std::vector<std::vector<CauseRow>> rows;
  std::size_t count = rows.emplace_back(work(0)).size();
  for (auto& other : others) count += rows.emplace_back(other.get()).size();

  all.rows.reserve(count);
  for (const auto [worker, first, end] : ranges)
    all.rows.insert(all.rows.end(), rows[worker].begin() + first, rows[worker].begin() + end);
  return all;
}

TableSchema declare_causes(const std::shared_ptr<const CauseRows>& rows) {
  TableSchema t("why", "a cause of a slice's time; they add up to its `dur`",
                [rows](const Model&) { return rows->rows.size(); });
  const auto each = [&](auto get) {
    return computed([rows, get](const Model&, std::size_t r) { return get(*rows, r); });
  };
  using R = const CauseRows&;
  t.add("slice_id", as::slice, "the slice; NULL for a stretch of a thread",
        each([](R all, std::size_t r) { return all.subject(r); }));
  t.add("cause", as::label, "`running`, `waiting_for_cpu`, `sleeping`, `io`, `blocked` or `unknown`",
        each([](R all, std::size_t r) { return name_of(all.reason(r).cause); }));
  t.add("detail", as::text, "the same in words",
        {.cell = [rows](const Model&, std::size_t r, std::string& scratch) {
          return Cell(rows->explainer(r).detail(rows->share(r), rows->subject(r), scratch));
        }});
  t.add("dur", as::duration, "its share of the time",
        each([](R all, std::size_t r) { return all.share(r).dur; }));
  t.add("core_class", as::label, "the class of the CPU", computed([rows](const Model& m, std::size_t r) {
          const std::uint32_t cpu = rows->reason(r).cpu;
          return cpu == none || !m.cpu(cpu).core_class ? Cell() : Cell(*m.cpu(cpu).core_class);
        }));
  t.add_hidden("other_utid", as::thread, each([](R all, std::size_t r) { return all.reason(r).other; }));
  t.look_up_thread("other_utid", "other_tid", "other_name", "the thread that held the CPU, or the waker");
  t.add("blocked_function", as::label, "where in the kernel it was blocked",
        each([](R all, std::size_t r) { return all.reason(r).function; }));
  t.add("in_slice", as::label, "the base name of the innermost slice that the time fell in",
        each([](R all, std::size_t r) {
          const RowId slice = all.share(r).dur == 0 ? all.subject(r) : all.share(r).slice;
          return slice == none ? Cell() : Cell(all.explainer(r).base_names().of(slice));
        }));
  t.add("khz", as::count.with(&Meaning::least, 1), "the CPU's mean frequency",
        each([](R all, std::size_t r) { return all.share(r).mean_khz; }));
  t.add_hidden("owner_utid", as::thread, each([](R all, std::size_t r) {
                 return all.reason(r).link == Link::lock ? all.reason(r).peer : none;
               }));
  t.look_up_thread("owner_utid", "owner_tid", "owner_name", "the thread that held the lock");
  t.add("diagnosis", as::label,
        "what an engineer would call that time, such as `little_core` or `timed_sleep`",
        each([](R all, std::size_t r) { return name_of(all.rows[r].diagnosis); }));
  return t;
}

}  // namespace

std::shared_ptr<Explainer> shared_explainer(const std::shared_ptr<const Model>& model) {
  return {new Explainer(*model), [model](const Explainer* explainer) { delete explainer; }};
}

TableSchema causes_schema() { return declare_causes(nullptr); }

Table causes_table(const std::shared_ptr<const Model>& model,
                   const std::shared_ptr<SliceDiagnoses>& diagnoses, const Subjects& subjects) {
  const auto rows = std::make_shared<const CauseRows>(explain_all(diagnoses, subjects.list));
  Table table = with_notes(declare_causes(rows).view(model), subjects.notes);
  for (std::size_t row = 0; row < rows->rows.size(); ++row) {
    if (rows->reason(row).doubts_waker()) return with_notes(table, {std::string(unsure_waker_note())});
  }
  return table;
}

Table subjects_table(const Model& m, const Subjects& subjects) {
  using enum ColumnType;
  TableBuilder table({{"slice_id", {}, integer},
                      {"name", {}, text},
                      {"ts", Unit::timestamp, integer},
                      {"dur", Unit::duration, integer},
                      {"ended", {}, integer},
                      {"tid", {}, integer},
                      {"thread_name", {}, text},
                      {"pid", {}, integer},
                      {"process_name", {}, text},
                      {"counters", {}, text}});
  const RecordedCounters counters(m);
  for (const auto& [slice, utid, span] : subjects.list) {
    const std::string means = counters.describe(span);
    table.add_row({id_or_null(slice), slice == none ? Value() : m.strings[m.slices.name[slice]], span.from,
                   span.length(), slice == none || m.slices.dur[slice].is_known(), tid_of(m, utid),
                   thread_name_of(m, utid), pid_of(m, m.process_of(utid)),
                   process_name_of(m, m.process_of(utid)), means.empty() ? Value() : Value(means)});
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
  for (const Subject& part : parts) {
    for (const Share& share : explainer.explain(part)) {
      const Reason& reason = explainer.reason(share.reason);
      Total& total = reason.is_doubt() ? totals.back() : totals[static_cast<std::size_t>(reason.cause)];
      total.dur = std::max<std::int64_t>(total.dur, 0) + share.dur;
      if (share.dur > total.largest.dur) total = {total.dur, share, part.slice};
    }
  }
  std::ranges::stable_sort(totals.begin(), totals.end() - 1, std::greater(), &Total::dur);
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
  return unknown_cause("the trace holds only a part of it, which is mainly " + main.cause.text() + ": " +
                       main.detail.text());
}

}  // namespace zonetrace::trace
