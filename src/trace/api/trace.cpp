#include "zonetrace/trace.hpp"

#include <fmt/format.h>

#include "runtime/files/output_checks.hpp"
#include "trace/analysis/analyses.hpp"
#include "trace/analysis/android/frames.hpp"
#include "trace/analysis/android/subject_verdicts.hpp"
#include "trace/analysis/choose_subjects.hpp"
#include "trace/analysis/logs/log_meanwhile.hpp"
#include "trace/analysis/logs/log_search.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/analysis/summary.hpp"
#include "trace/analysis/why/why.hpp"
#include "trace/export/merge/merge.hpp"
#include "trace/model/failure.hpp"
#include "trace/sql/database.hpp"

namespace zonetrace {

using trace::without_throwing;

Result<Trace> Trace::load(const std::string& path, const LoadOptions& options) {
  const auto load = [&] {
    const auto file = std::make_shared<trace::InputFile>(path);
    trace::ContainerReport containers{.wanted_member = options.member,
                                      .size_limit = options.max_unpacked_bytes};
    return Trace(trace::exporting::read_recording(unwrap(trace::stream_of(file), containers), containers,
                                                  file, options),
                 files::lasting_path(path).string());
  };
  return without_throwing<Trace>(load, trace::shown_name(path) + ": ");
}

Result<Trace> Trace::from_bytes(std::string bytes, const LoadOptions& options) {
  return without_throwing<Trace>([&] {
    return Trace(trace::load_model(std::make_unique<trace::PeekStream>(std::move(bytes)), nullptr, options));
  });
}

std::vector<std::string> Trace::table_names() {
  std::vector<std::string> names;
  for (const trace::TableSchema* table : trace::shown_tables()) names.emplace_back(table->name());
  return names;
}

Result<Table> Trace::table(std::string_view name, const Filter& filter) const {
  for (const trace::TableSchema* table : trace::shown_tables()) {
    if (table->name() == name)
      return without_throwing<Table>([&] { return table_of(model_, *table, filter); });
  }
  return Error{fmt::format("there is no table '{}'; the tables are {}", name, fmt::join(table_names(), ", ")),
               ErrorKind::bad_argument};
}

Result<Table> Trace::logs(const Filter& filter, const LogSearch& search) const {
  return without_throwing<Table>([&] { return searched_log(model_, filter, search); });
}

Result<Table> Trace::why(const WhyRequest& request) const {
  return without_throwing<Table>([&] {
    return causes_table(model_, shared_diagnoses(shared_explainer(model_)), subjects_of(*model_, request));
  });
}

Result<Table> Trace::why_chain(const WhyRequest& request) const {
  return without_throwing<Table>(
      [&] { return chain_table(*shared_explainer(model_), subjects_of(*model_, request)); });
}

Result<Table> Trace::why_typical(const WhyRequest& request) const {
  return without_throwing<Table>(
      [&] { return typical_comparer(shared_explainer(model_))(subjects_of(*model_, request)); });
}

Result<Explanation> Trace::explain(const WhyRequest& request, std::size_t most) const {
  return without_throwing<Explanation>([&] {
    const trace::Subjects subjects = subjects_of(*model_, request, most);
    const auto explainer = shared_explainer(model_);
    const auto diagnoses = shared_diagnoses(explainer);
    trace::SubjectVerdicts verdicts(*diagnoses);
    return Explanation{subjects_table(*model_, subjects),   causes_table(model_, diagnoses, subjects),
                       chain_table(*explainer, subjects),   typical_comparer(explainer)(subjects),
                       diagnosis_table(verdicts, subjects), log_meanwhile_table(*model_, subjects)};
  });
}

Result<Table> Trace::frames(const Filter& filter, std::optional<std::int64_t> budget) const {
  return without_throwing<Table>([&] { return frames_table(*shared_explainer(model_), filter, budget); });
}

Result<Table> Trace::frame_stats(const Filter& filter, std::optional<std::int64_t> budget) const {
  const Result<Table> all = frames(filter, budget);
  return all ? without_throwing<Table>([&] { return trace::frame_statistics(*all); }) : all;
}

Result<Summary> Trace::summary(const Filter& filter) const {
  return without_throwing<Summary>([&] { return summarise(*model_, filter); });
}

std::vector<std::string> Trace::warnings() const {
  std::vector<std::string> sentences;
  for (const trace::Diagnostic& diagnostic : model_->diagnostics) {
    if (diagnostic.harm == trace::Harm::answers_may_be_wrong) sentences.push_back(diagnostic.detail);
  }
  return sentences;
}

Result<Sql> Trace::sql(const Filter& filter) const {
  return without_throwing<Sql>([&] { return Sql(std::make_shared<trace::Database>(model_, filter)); });
}

Result<Table> Trace::query(std::string_view sql, const std::vector<Value>& parameters) const {
  return without_throwing<Table>([&] { return trace::Database(model_, {}).last_query(sql, {parameters}); });
}

Result<Table> Sql::query(std::string_view sql, const std::vector<Value>& parameters) {
  return without_throwing<Table>([&] { return database_->query(sql, parameters); });
}

Result<Table> Sql::query_named(std::string_view sql, const NamedValues& parameters) {
  return without_throwing<Table>([&] { return database_->query(sql, trace::by_name(parameters)); });
}

void Sql::interrupt() { database_->interrupt(); }

bool Sql::is_complete(const std::string& sql) { return sqlite3_complete(sql.c_str()) != 0; }

}  // namespace zonetrace
