#include "trace/export/view/view.hpp"

#include <fmt/core.h>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/fold_trace.hpp"
#include "trace/export/cut/cut.hpp"
#include "trace/export/view/contents.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/trace_access.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace::trace {
namespace page {
namespace {

std::uint64_t events_before(const Model& m, Timestamp end) {
  const ColumnArray<RowId>& own_slices = m.app_slices.slice;
  std::uint64_t count = m.events.ts.started_by(end) + m.samples.ts.started_by(end);
  count += std::ranges::lower_bound(own_slices, m.slices.ts.started_by(end)) - own_slices.begin();
  for (std::size_t row = m.counters.ts.started_by(end); row > 0; --row)
    count += m.counter_track(row - 1).from_app ? 1 : 0;
  return count;
}

void check_size(const Model& m, std::uint64_t most) {
  const std::uint64_t events = events_before(m, m.last_ts());
  if (events <= most) return;
  // A cut adds events of its own, for what was in force at its edges.
  const std::uint64_t aim = most - most / 10;
  Timestamp fits = m.first_ts();
  for (Timestamp step = m.last_ts() - m.first_ts(); step > 1;) {
    step -= step / 2;
    if (step <= m.last_ts() - fits && events_before(m, fits + step) <= aim) fits += step;
  }
  throw Failure(fmt::format(
      "the page would hold {}, and the limit is {}; cut the trace with --from and --to, or with --process or "
      "--thread. "
      "Its first {} fit: --from {} --to {}. --max-events raises the limit, at the price of a slow page",
      text::format_count(static_cast<std::int64_t>(events), "event"),
      text::format_count(static_cast<std::int64_t>(most)), text::format_duration(fits - m.first_ts()),
      text::format_timestamp(m.first_ts()), text::format_timestamp(fits)));
}

Page page_of(const LoadedProfile& loaded, const Filter& filter, std::optional<Metric> metric,
             const ViewOptions& options) {
  Page page;
  if (!loaded.model) {
    if (!add_hot_spots(page, loaded, metric))
      throw Failure("there are no zones to show" + (loaded.notes.empty() ? "" : ": " + loaded.notes.back()));
    return page;
  }
  std::vector<std::string> notes;
  const std::shared_ptr<const Model> model = exporting::cut_model(
      loaded.model, filter, {.keep_names = options.keep_names, .keep_arguments = options.keep_arguments},
      notes);
  check_size(*model, options.max_events);
  for (const TableSchema& table : model_tables()) {
    if (!table.holds_records() || table.row_count(*model) == 0) continue;
    notes.push_back(
        fmt::format("this page also holds the table {}, with {} for 'zonetrace query'", table.name(),
                    text::format_count(static_cast<std::int64_t>(table.row_count(*model)), "row")));
  }
  auto answers = std::async([&] { return answers_of(*model, notes); });
  add_model(page, *model);
  // The whole trace's profile may hold what the cut hides.
  add_hot_spots(page, model == loaded.model ? loaded : loaded.fold_cut(*model), metric);
  page.add(answers.get());
  return page;
}

}  // namespace
}  // namespace page

Result<void> write_loaded_page(const LoadedProfile& loaded, const Filter& filter,
                               std::optional<Metric> metric, const ViewOptions& options,
                               const TextSink& sink) {
  return without_throwing<void>([&] {
    return page::page_of(loaded, filter, metric, options)
        .write(loaded.model ? "trace" : "profile", options.title, sink);
  });
}

}  // namespace zonetrace::trace

namespace zonetrace {

Result<void> write_page(const Trace& trace, const TextSink& sink, const ViewOptions& options,
                        const Filter& filter) {
  return trace::without_throwing<void>([&] {
    trace::LoadedProfile loaded = trace::fold_trace(*trace::model_of(trace), {filter});
    loaded.model = trace::model_of(trace);
    return trace::write_loaded_page(loaded, filter, std::nullopt, options, sink);
  });
}

Result<void> write_page(const Profile& profile, const TextSink& sink, const ViewOptions& options) {
  return trace::write_loaded_page({.data = profile.data()}, {}, std::nullopt, options, sink);
}

Result<void> write_page(const Comparison& comparison, const TextSink& sink, const ViewOptions& options) {
  return trace::without_throwing<void>([&] {
    trace::page::Page page;
    add_changes(page, comparison);
    return std::move(page).write("diff", options.title, sink);
  });
}

}  // namespace zonetrace
