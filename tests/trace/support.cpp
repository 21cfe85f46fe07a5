#include "trace/support.hpp"

#include <stdexcept>

#include "runtime/text/quantities.hpp"

namespace zonetrace::test {
namespace {

Trace loaded(Result<Trace> trace) {
  if (!trace) throw std::runtime_error(trace.error().message);
  return std::move(trace).value();
}

}  // namespace

Trace load(std::string text) { return loaded(Trace::from_bytes(std::move(text))); }
Trace load_example() { return loaded(Trace::load(ZONETRACE_SOURCE_DIR "/examples/music-player.txt")); }

std::string error_of(std::string text) {
  const auto trace = Trace::from_bytes(std::move(text));
  return trace ? "it loads" : trace.error().message;
}

std::string rows_of(const Result<Table>& table, const std::vector<std::string>& columns) {
  const Result<Table> shown = !table || columns.empty() ? table : table->with_columns(columns);
  if (!shown) return shown.error().message;
  std::string text;
  for (std::size_t row = 0; row < shown->row_count(); ++row) {
    for (std::size_t column = 0; column < shown->columns().size(); ++column) {
      const Value value = shown->at(row, column);
      text += column > 0 ? "," : row > 0 ? "; " : "";
      text += value.is_null()      ? "NULL"
              : value.is_text()    ? value.text()
              : value.is_integer() ? std::to_string(value.integer())
                                   : std::to_string(value.real());
    }
  }
  return text;
}

std::string ask(const Trace& trace, std::string_view sql) { return rows_of(trace.query(sql)); }
std::string ask(std::string text, std::string_view sql) { return ask(load(std::move(text)), sql); }

std::int64_t diagnosed(const Trace& trace, const std::string& name) {
  return trace.query("select coalesce(sum(count), 0) from diagnostic where name = ?", {name})
      ->at(0, 0)
      .integer();
}

Script& Script::at(std::int64_t ts, int cpu) {
  ts_ = ts;
  cpu_ = cpu;
  return *this;
}

Script& Script::flags(std::string letters) {
  flags_ = std::move(letters);
  return *this;
}

std::string Script::name(int tid) const {
  return tid == 0 ? "swapper/" + std::to_string(cpu_) : "t" + std::to_string(tid);
}

Script& Script::log(int tid, std::string_view body, int tgid) {
  return line("  " + (tid == 0 ? "<idle>" : name(tid)) + "-" + std::to_string(tid) + " (" +
              (tgid == 0 ? "-----" : std::to_string(tgid)) + ") [00" + std::to_string(cpu_) + "] " + flags_ +
              " " + text::format_timestamp(ts_) + ": " + std::string(body));
}

Script& Script::mark(int tid, std::string_view marker) {
  return log(tid, "tracing_mark_write: " + std::string(marker));
}

Script& Script::switch_to(int prev, std::string_view state, int next) {
  return log(prev, "sched_switch: prev_comm=" + name(prev) + " prev_pid=" + std::to_string(prev) +
                       " prev_prio=120 prev_state=" + std::string(state) + " ==> next_comm=" + name(next) +
                       " next_pid=" + std::to_string(next) + " next_prio=120");
}

Script& Script::wake(int waker, int woken, std::string_view event) {
  return log(waker, std::string(event) + ": comm=" + name(woken) + " pid=" + std::to_string(woken) +
                        " prio=120 target_cpu=000");
}

Script& Script::line(std::string_view text) {
  text_.append(text).append("\n");
  return *this;
}

}  // namespace zonetrace::test
