#include "trace/import/containers/other_formats.hpp"

#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// There is no magic number, only packets: the byte 0a, a length, and that many bytes.
bool is_perfetto(std::string_view head) {
  int packets = 0;
  const bool binary =
      std::any_of(head.begin(), head.end(), [](char c) { return static_cast<unsigned char>(c) < '\t'; });
  while (binary && skip_prefix(head, "\n")) {
    std::size_t size = 0;
    for (unsigned shift = 0, more = 1; more != 0 && shift < 35 && !head.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(head.front());
      head.remove_prefix(1);
      size |= std::size_t{byte & 0x7fU} << shift;
      more = byte & 0x80U;
    }
    if (++packets == 3 || size >= head.size()) return true;
    head.remove_prefix(size);
  }
  return false;
}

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

}  // namespace

std::string_view other_trace_format(std::string_view head) {
  if (head.starts_with("\x17\x08\x44tracing"))
    return "a trace.dat file; 'trace-cmd report -t' prints it as text";
  if (head.starts_with("PERFILE2")) return "a perf.data file";
  if (is_perfetto(head)) return "a Perfetto trace; Perfetto's 'traceconv systrace' turns it into text";
  if (contains(head, "# tracer: function_graph") || contains(head, "FUNCTION CALLS")) {
    return "function_graph output; record with the tracer 'nop' and events enabled";
  }
  return is_perf_script(head) ? "perf script output" : "";
}

std::string describe_other_format(std::string_view head) {
  if (const std::string_view format = other_trace_format(head); !format.empty()) {
    return "zonetrace reads systrace, atrace and ftrace text, and this is " + std::string(format);
  }
  constexpr std::pair<std::string_view, std::string_view> magic[] = {
      {"\177ELF", "a program"},
      {"\x89PNG", "a PNG image"},
      {"\xff\xd8\xff", "a JPEG image"},
      {"%PDF", "a PDF document"},
      {"SQLite format", "a database"},
      {"7z\xbc\xaf", "a 7-Zip archive"},
      {"Rar!", "a RAR archive"},
      {"PK\5\6", "an empty zip file"},
      {"{\\rtf", "rich text; save it as plain text"},
  };
  for (const auto& [start, what] : magic) {
    if (head.starts_with(start)) return "this is no trace, but " + std::string(what);
  }
  if (head.find('\0') == npos) return {};
  const bool wide = head.size() >= 4 && (head[0] == 0) != (head[1] == 0) &&
                    (head[2] == 0) == (head[0] == 0) && (head[3] == 0) == (head[1] == 0);
  return wide ? "this looks like UTF-16 with no byte order mark; save it as UTF-8"
              : "this is no trace, but binary data of an unknown kind";
}

}  // namespace zonetrace::trace
