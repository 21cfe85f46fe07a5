#include "fuzz/uses.hpp"

#include "fuzz/model_checks.hpp"
#include "fuzz/target.hpp"
#include "trace/analysis/fold_trace.hpp"
#include "trace/export/profile_text.hpp"
#include "trace/import/profile/load_profile.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/trace_access.hpp"
#include "zonetrace/convert.hpp"
#include "zonetrace/view.hpp"

namespace zonetrace::fuzz {
namespace {

std::string text_of(const Result<Table>& table, Format format = Format::csv) {
  return table ? to_string(*table, {format}).value() : table.error().message;
}

TextSink appending_to(std::string& bytes) {
  return [&bytes](std::string_view piece) {
    bytes += piece;
    return Result<void>();
  };
}

void ask_questions(const Trace& trace) {
  for (const std::string& name : Trace::table_names()) text_of(trace.table(name), Format::table);
  const Result<Summary> summary = trace.summary();
  require(summary && summary->overview.row_count() == 1, "a trace has a summary");
}

void explain_slices(const Trace& trace) {
  const Result<Explanation> explanation = trace.explain({}, 3);
  if (!explanation) return;
  std::uint64_t unexplained = 0;
  for (std::size_t row = 0; row < explanation->subjects.row_count(); ++row)
    unexplained += explanation->subjects.at(row, "dur").integer();
  for (std::size_t row = 0; row < explanation->causes.row_count(); ++row)
    unexplained -= explanation->causes.at(row, "dur").integer();
  require(unexplained == 0, "the causes add up to the durations");
}

void convert_and_read(const Trace& trace, TraceFormat format) {
  std::string bytes;
  if (!convert(trace, format, appending_to(bytes))) return;
  // A format may hold nothing of a trace, and its reader then refuses the file.
  if (const Result<Trace> read = Trace::from_bytes(bytes, {.threads = 1}))
    check_columns(*trace::model_of(*read));
}

void view_and_read(const Trace& trace) {
  std::string page;
  require(write_page(trace, appending_to(page)).ok(), "a trace has a page");
  const Result<Trace> read = Trace::from_bytes(page);
  require(read.ok(), "a page can be read back", read ? "" : read.error().message);
  require_same(cells_of(*read), cells_of(trace), "a page holds the same tables");
}

void cut_in_half(const Trace& trace) {
  const trace::Model& model = *trace::model_of(trace);
  const std::string middle = "+" + std::to_string((model.last_ts() - model.first_ts()) / 2) + "ns";
  for (const Filter& filter : {Filter{.from = middle}, Filter{.to = middle}}) {
    const Result<Trace> half = cut(trace, filter);
    if (!half) continue;
    check_columns(*trace::model_of(*half));
    check_structure(*trace::model_of(*half));
  }
}

void fold(const Trace& trace, std::string_view input) {
  const auto profile =
      trace::without_throwing<trace::LoadedProfile>([&] { return fold_trace(*trace::model_of(trace), {}); });
  if (profile) use_profile(*profile, input);
}

}  // namespace

std::string cells_of(const Trace& trace) {
  std::string cells;
  for (const char* name : {"process", "thread", "event", "sched", "thread_state", "slice", "counter"})
    cells += text_of(trace.table(name));
  return cells;
}

void use_trace(const Trace& trace, std::string_view input) {
  if (is_turn_of("questions", 16, input)) ask_questions(trace);
  if (is_turn_of("why", 8, input)) explain_slices(trace);
  if (is_turn_of("fold", 16, input)) fold(trace, input);
  if (is_turn_of("cut", 32, input)) cut_in_half(trace);
  if (is_turn_of("to perfetto", 32, input)) convert_and_read(trace, TraceFormat::perfetto);
  if (is_turn_of("to chrome", 32, input)) convert_and_read(trace, TraceFormat::chrome);
  if (is_turn_of("to systrace", 32, input)) convert_and_read(trace, TraceFormat::systrace);
  if (is_turn_of("page", 128, input)) view_and_read(trace);
}

void use_profile(const trace::LoadedProfile& profile, std::string_view input) {
  const Profile shown(profile.data);
  for (const PathStats& path : shown.paths())
    require(path.self.count() >= 0 && path.self <= path.total, "self time is a part of the total");

  if (is_turn_of("explain", 4, input)) require(!shown.explain().empty(), "a profile is explained");
  if (is_turn_of("flame graphs", 8, input)) {
    for (const ProfileFormat format : {ProfileFormat::folded, ProfileFormat::speedscope, ProfileFormat::svg})
      (void)profile_text(profile, format, {});
  }
  if (is_turn_of("save", 4, input)) {
    // Saving mends names that are no UTF-8, which may join paths. After that nothing changes.
    const std::string saved = Profile(trace::read_saved_profile(shown.json()).data).json();
    require_same(Profile(trace::read_saved_profile(saved).data).json(), saved, "saving changes no profile");
  }
}

}  // namespace zonetrace::fuzz
