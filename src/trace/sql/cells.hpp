#pragma once

#include <sqlite3.h>

#include "zonetrace/table.hpp"

// Between SQLite's values and a Table's cells.
namespace zonetrace::trace {

/// A blob counts as text. The text lasts as long as the value does.
inline Cell cell_of(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return static_cast<std::int64_t>(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
      return sqlite3_value_double(value);
    default:
      const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
      return std::string_view(text, static_cast<std::size_t>(sqlite3_value_bytes(value)));
  }
}

/// Text that outlives the connection need not be copied.
inline void set_result(sqlite3_context* context, const Cell& cell, bool text_lasts) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    sqlite3_result_int64(context, *integer);
  } else if (const auto* text = std::get_if<std::string_view>(&cell)) {
    sqlite3_result_text64(context, text->empty() ? "" : text->data(), text->size(),
                          text_lasts ? SQLITE_STATIC : SQLITE_TRANSIENT,
                          SQLITE_UTF8);  // NOLINT(*-int-to-ptr)
  } else if (const auto* real = std::get_if<double>(&cell)) {
    sqlite3_result_double(context, *real);
  }
}

}  // namespace zonetrace::trace
