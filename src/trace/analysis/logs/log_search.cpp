#include "trace/analysis/logs/log_search.hpp"

#include <fmt/core.h>

#include "runtime/cpu/words.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/analysis/results.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// Its place in log_priorities.
std::size_t read_priority(const std::string& typed) {
  constexpr std::string_view names[] = {"verbose", "debug", "info", "warning", "error", "fatal"};
  const std::string lower = cpu::lower_case(trim(typed));
  for (std::size_t rank = 0; rank < std::size(names); ++rank) {
    if (names[rank].starts_with(lower)) return rank;
  }
  throw Failure(fmt::format("--priority '{}' is none of V, D, I, W, E and F", typed),
                ErrorKind::bad_argument);
}

}  // namespace

Table searched_log(const std::shared_ptr<const Model>& model, const Filter& filter, const LogSearch& search) {
  const TableSchema& schema = *find_model_table("log");
  const LogColumns& log = model->log;
  const std::size_t least = read_priority(search.priority);
  const auto elsewhere = std::ranges::find(model->diagnostics, "skipped_logs", &Diagnostic::name);
  if (log.size() == 0 && elsewhere != model->diagnostics.end())
    return with_notes(schema.view(model), {"this trace has no log; " + elsewhere->detail});
  if (log.size() == 0 || (least == 0 && search.texts.empty())) return filtered_table(model, schema, filter);

  Selector selector(*model, filter);
  std::vector<RowId> rows = select_rows(schema, selector);
  const std::size_t passing = rows.size();
  std::vector<bool> is_urgent;
  for (const LogOrigin& origin : log.origins)
    is_urgent.push_back(log_priorities.find(model->strings[origin.priority]) >= least);
  std::vector<std::string> texts;
  for (const std::string& text : search.texts) texts.push_back(cpu::lower_case(text));
  std::string scratch, lower;
  std::erase_if(rows, [&](RowId row) {
    if (!is_urgent[log.origin[row]]) return true;
    if (texts.empty()) return false;
    lower.assign(model->strings[log.origin_of(row).tag]).append(": ").append(log.message_of(row, scratch));
    std::ranges::transform(lower, lower.begin(), to_lower);
    return std::ranges::none_of(texts, [&](const std::string& text) { return contains(lower, text); });
  });
  if (rows.empty() && passing != 0) {
    selector.note(fmt::format("none of {} has that {}",
                              text::format_count(static_cast<std::int64_t>(passing), "line"),
                              texts.empty() ? "priority"
                              : least == 0  ? "text"
                                            : "priority and text"));
  }
  return with_notes(schema.view(model).with_rows(std::move(rows)), selector.notes(passing == 0));
}

}  // namespace zonetrace::trace
