#include "trace/import/format.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// `perf 7496/7496 [003] 264874.155353: 1001001 cpu-clock:`, with no dash before the id.
bool is_perf_script(std::string_view head) {
  while (head.starts_with('#') || head.starts_with('\n')) take_until(head, '\n');
  std::string_view line = take_until(head, '\n');
  bool after_id = false;
  for (std::string_view word; !(word = take_word(line)).empty();) {
    if (skip_suffix(word, ":")) return after_id && all_digits(take_until(word, '.')) && all_digits(word);
    if (!word.starts_with('[')) after_id = all_digits(take_until(word, '/'));
  }
  return false;
}

std::unique_ptr<Model> read_perf_script(TraceBytes /*bytes*/) {
  throw Failure("zonetrace reads systrace, atrace and ftrace text, and this is perf script output");
}

}  // namespace

const Format perf_script_format{is_perf_script, read_perf_script};

}  // namespace zonetrace::trace
