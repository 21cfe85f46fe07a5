#include "trace/import/containers/other_formats.hpp"

#include "trace/model/words.hpp"

namespace zonetrace::trace {

void refuse_other_format(std::string_view head) {
  if (head.starts_with("PERFILE2"))
    throw Failure("this is a perf.data file; 'perf script' prints it as text, which opens");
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
    if (head.starts_with(start)) throw NoTrace("this is no trace, but " + std::string(what));
  }
  if (head.find('\0') == npos) return;
  const bool wide = head.size() >= 4 && (head[0] == 0) != (head[1] == 0) &&
                    (head[2] == 0) == (head[0] == 0) && (head[3] == 0) == (head[1] == 0);
  if (wide) throw Failure("this looks like UTF-16 with no byte order mark; save it as UTF-8");
  throw NoTrace("this is no trace, but binary data of an unknown kind");
}

}  // namespace zonetrace::trace
