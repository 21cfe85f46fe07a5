#include "trace/tables/tables.hpp"

// The machine, its system, and the recording itself.
namespace zonetrace::trace {
namespace {

TableSchema cpu_table() {
  TableSchema t("cpu", "a CPU that the trace mentions", [](const Model& m) { return m.cpus.size(); });
  const auto of = [](auto member) { return stored(&Model::cpus, member); };
  t.add("cpu", as::cpu.ascending(), "its number", of(&Cpu::id));
  t.add("cluster", as::count.or_null(), "numbers the CPUs that share a clock", of(&Cpu::cluster));
  t.add("class", as::text, "`prime`, `performance` or `efficiency`, if the trace has the facts to tell",
        of(&Cpu::core_class));
  t.add("max_khz", as::count.or_null(), "the highest frequency that is known or was seen", of(&Cpu::max_khz));
  t.add("capacity", as::count.or_null(), "its speed, where the fastest core has 1024, if the trace states it",
        of(&Cpu::capacity));
  t.add_hidden("stated_facts", as::text, of(&Cpu::stated_facts));
  return t;
}

TableSchema metadata_table() {
  using Fact = std::pair<std::string, std::string>;
  TableSchema t("metadata", "a fact about the recording", [](const Model& m) { return m.metadata.size(); });
  t.add("name", as::text, "such as `format`, `kernel` or `device`", stored(&Model::metadata, &Fact::first));
  t.add("value", as::text, "what the trace states", stored(&Model::metadata, &Fact::second));
  return t;
}

TableSchema diagnostic_table() {
  TableSchema t("diagnostic", "a kind of loss or oddity that was seen",
                [](const Model& m) { return m.diagnostics.size(); });
  const auto of = [](auto member) { return stored(&Model::diagnostics, member); };
  t.add("name", as::text, "the kind, such as `lost_events`", of(&Diagnostic::name));
  t.add("count", as::count, "how often", of(&Diagnostic::count));
  t.add("detail", as::text, "the same in words", of(&Diagnostic::detail));
  t.add_hidden("harm", as::flag, of(&Diagnostic::harm));
  t.add_hidden("advice", as::text, of(&Diagnostic::advice));
  return t;
}

TableSchema gap_table() {
  TableSchema t("gap", "a stretch whose events are missing", [](const Model& m) { return m.gaps.size(); });
  const auto of = [](auto member) { return stored(&Model::gaps, member); };
  t.add("ts", as::start, "when it began", of(&Gap::from));
  t.add("dur", as::length, "how long it lasted",
        computed([](const Model& m, std::size_t row) { return m.gaps[row].span().length(); }));
  t.add("cpu", as::cpu.in_role(Role::cpu_or_all).or_null(), "whose events are missing; NULL for all",
        of(&Gap::cpu));
  t.add("reason", as::one_of(gap_reason_names), "how that is known", of(&Gap::reason));
  t.add_hidden("end", as::time, of(&Gap::to));
  return t;
}

TableSchema log_table() {
  TableSchema t = TableSchema::of_records("log", "a message in the system's log",
                                          [](const Model& m) { return m.log.size(); });
  // A row that is put has an origin of its own.
  const auto of = [](std::uint32_t LogOrigin::*member) {
    return stored([=](const Model& m, std::size_t row) { return m.log.origin_of(row).*member; },
                  [=](Model& m, std::size_t row, std::int64_t id) {
                    if (m.log.origin.size() == row) {
                      m.log.origin.push_back(static_cast<std::uint32_t>(m.log.origins.size()));
                      m.log.origins.emplace_back();
                    }
                    m.log.origins[m.log.origin[row]].*member = static_cast<std::uint32_t>(id);
                  });
  };
  t.add("ts", as::start, "when it was written", stored(&Model::log, &LogColumns::ts));
  t.add("utid", as::thread.or_null(), "the thread that wrote it", of(&LogOrigin::utid));
  t.add("priority", as::label, "`V`, `D`, `I`, `W`, `E` or `F`, from verbose to fatal",
        of(&LogOrigin::priority));
  t.add("tag", as::label.named("tag"), "its source", of(&LogOrigin::tag));
  t.add("message", as::text, "its text; for a binary event, its values as `name=value`",
        {.cell = [](const Model& m, std::size_t row,
                    std::string& scratch) { return Cell(m.log.message_of(row, scratch)); },
         .put = [](Model& m, std::size_t,
                   const Cell& text) { m.log.hold_message(std::get<std::string_view>(text)); }});
  t.add("buffer", as::label.or_null(), "such as `main`, `system`, `crash` or `events`",
        of(&LogOrigin::buffer));
  t.look_up_thread_and_process();
  t.when_empty = "this trace has no log; add the data source android.log to Perfetto's configuration";
  return t;
}

TableSchema package_table() {
  TableSchema t("package", "an app that is installed", [](const Model& m) { return m.packages.size(); });
  const auto of = [](auto member) { return stored(&Model::packages, member); };
  t.add("name", as::label.named("package"), "such as `com.example.game`", of(&Package::name));
  t.add("uid", as::tid, "the user id that its processes run under", of(&Package::uid));
  t.add("version", as::count.or_null(), "its version code", of(&Package::version));
  t.add("debuggable", as::flag, "1 for a debug build, which is slower than a release",
        of(&Package::debuggable));
  t.when_empty =
      "this trace has no list of packages; add the data source android.packages_list to Perfetto's "
      "configuration. A cut keeps none";
  return t;
}

TableSchema loss_mark_table() {
  TableSchema t("loss_mark", "", [](const Model& m) { return m.loss_marks.size(); });
  const auto of = [](auto member) { return stored(&Model::loss_marks, member); };
  t.add_hidden("ts", as::time.or_null(), of(&LossMark::ts));
  t.add_hidden("before", as::count, of(&LossMark::before));
  t.add_hidden("cpu", as::cpu, of(&LossMark::cpu));
  return t;
}

TableSchema refresh_table() {
  TableSchema t("refresh", "", [](const Model& m) { return m.stated_refresh.size(); });
  t.add_hidden("ts", as::time.or_null(), stored(&Model::stated_refresh, &StatedRefresh::ts));
  t.add_hidden("period", as::duration, stored(&Model::stated_refresh, &StatedRefresh::period));
  return t;
}

TableSchema frame_timeline_table() {
  using Frame = TimelineFrame;
  TableSchema t("frame_timeline", "", [](const Model& m) { return m.frame_timeline.size(); });
  const auto of = [](auto member) { return stored(&Model::frame_timeline, member); };
  t.add_hidden("ts", as::time.in_role(Role::start), of(&Frame::ts));
  t.add_hidden("dur", as::length, of(&Frame::dur));
  t.add_hidden("expected_ts", as::time.or_null(), of(&Frame::expected_ts));
  t.add_hidden("expected_dur", as::length, of(&Frame::expected_dur));
  t.add_hidden("upid", as::process, of(&Frame::upid));
  t.add_hidden("layer", as::label.or_null(), of(&Frame::layer));
  t.add_hidden("token", as::integer.or_null(), of(&Frame::token));
  t.add_hidden("display_token", as::integer.or_null(), of(&Frame::display_token));
  t.add_hidden("present_type", as::integer, of(&Frame::present_type));
  t.add_hidden("jank_type", as::integer, of(&Frame::jank_type));
  t.add_hidden("on_time_finish", as::flag, of(&Frame::on_time_finish));
  t.add_hidden("gpu_composition", as::flag, of(&Frame::gpu_composition));
  return t;
}

}  // namespace

void declare_system_tables(std::vector<TableSchema>& tables) {
  for (const auto declare : {cpu_table, metadata_table, diagnostic_table, gap_table, log_table, package_table,
                             loss_mark_table, refresh_table, frame_timeline_table})
    tables.push_back(declare());
}

}  // namespace zonetrace::trace
