#include "trace/analysis/sections/sections.hpp"

namespace zonetrace::trace {

Table sections_table(Inquiry& inquiry) {
  TableBuilder table({{"subject", {}, ColumnType::text},
                      {"detail", {}, ColumnType::text},
                      {"command", {}, ColumnType::text}});
  const auto add = [&](std::string_view subject, const Section& section) {
    for (const std::string& sentence : section.sentences)
      table.add_row({subject, sentence, Value::from(text_or_null(section.command))});
  };
#define ZT_SECTION(subject, function) add(subject, function(inquiry));
#include "trace/analysis/sections/sections.inc"
#undef ZT_SECTION
  return std::move(table).finish();
}

}  // namespace zonetrace::trace
