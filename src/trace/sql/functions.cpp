#include "trace/sql/functions.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "trace/analysis/analyses.hpp"
#include "trace/kernel/event_text.hpp"
#include "trace/sql/cells.hpp"

namespace zonetrace::trace {
namespace {

void arg_function(sqlite3_context* context, int, sqlite3_value** values) try {
  const Model& model = *static_cast<const Model*>(sqlite3_user_data(context));
  const Cell key = cell_of(values[1]);
  if (sqlite3_value_numeric_type(values[0]) != SQLITE_INTEGER ||
      !std::holds_alternative<std::string_view>(key))
    return;
  const auto id = static_cast<std::uint64_t>(sqlite3_value_int64(values[0]));
  if (id >= model.events.ts.size()) return;
  std::string scratch;
  if (const auto payload = model.payloads->read(model.events.payload[id], scratch)) {
    const std::string_view name = model.event_names[model.events.kind[id]];
    set_result(context, kernel::event_argument(name, *payload, std::get<std::string_view>(key)), false);
  }
} catch (const std::bad_alloc&) {
  sqlite3_result_error_nomem(context);
}

/// `help(table)` and `help(table, column)`.
void give_help(sqlite3_context* context, int count, sqlite3_value** values) {
  const auto names = [values](int index, std::string_view name) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(values[index]));
    return sqlite3_stricmp(text, std::string(name).c_str()) == 0;
  };
  for (const TableSchema* table : shown_tables()) {
    if (!names(0, table->name())) continue;
    if (count == 1) return set_result(context, table->help(), true);
    for (const ColumnSchema& column : table->columns()) {
      if (names(1, column.name)) set_result(context, text_or_null(column.help), true);
    }
  }
}

/// Integers are kept apart, so that timestamps and large counters stay exact.
struct Samples {
  std::vector<std::int64_t> integers;
  std::vector<double> reals;
  double percent = 50;
};

/// SQLite zeroes this for each group.
struct SamplesSlot {
  Samples* samples;
};

void add_sample(sqlite3_context* context, int count, sqlite3_value** values) try {
  auto* slot = static_cast<SamplesSlot*>(sqlite3_aggregate_context(context, sizeof(SamplesSlot)));
  if (slot == nullptr) throw std::bad_alloc();
  if (slot->samples == nullptr) slot->samples = new Samples;
  Samples& samples = *slot->samples;
  if (count == 2) {
    const int type = sqlite3_value_numeric_type(values[1]);
    samples.percent = type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_double(values[1]) : -1;
    if (samples.percent < 0 || samples.percent > 100) {
      return sqlite3_result_error(context, "percentile(x, p) needs a p from 0 to 100", -1);
    }
  }
  switch (sqlite3_value_numeric_type(values[0])) {
    case SQLITE_INTEGER:
      return samples.integers.push_back(sqlite3_value_int64(values[0]));
    case SQLITE_FLOAT:
      return samples.reals.push_back(sqlite3_value_double(values[0]));
    case SQLITE_NULL:
      return;
    default:
      sqlite3_result_error(context, "a percentile needs numbers, and was given text", -1);
  }
} catch (const std::bad_alloc&) {
  sqlite3_result_error_nomem(context);
}

/// Interpolates between the two nearest ranks.
template <class Number>
Cell percentile_of(std::vector<Number>& numbers, double percent) {
  const double rank = percent * static_cast<double>(numbers.size() - 1) / 100;
  const auto below = numbers.begin() + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(numbers.begin(), below, numbers.end());
  const double share = rank - std::floor(rank);
  if (share == 0) return *below;
  const Number above = *std::min_element(below + 1, numbers.end());
  if constexpr (std::is_integral_v<Number>) {
    const double step =
        share * static_cast<double>(static_cast<std::uint64_t>(above) - static_cast<std::uint64_t>(*below));
    // Where a double cannot hold the fraction anyway, the nearest integer is closer.
    if ((step == std::floor(step) || std::abs(static_cast<double>(*below)) >= 0x1p53) && step < 0x1p62) {
      return static_cast<std::int64_t>(*below + std::llround(step));
    }
    return static_cast<double>(*below) + step;
  } else {
    return *below + share * (above - *below);
  }
}

void finish_percentile(sqlite3_context* context) try {
  const auto* slot = static_cast<SamplesSlot*>(sqlite3_aggregate_context(context, 0));
  const std::unique_ptr<Samples> samples(slot != nullptr ? slot->samples : nullptr);
  if (!samples || samples->percent < 0 || samples->percent > 100) return;
  if (!samples->reals.empty()) {
    for (const std::int64_t integer : samples->integers)
      samples->reals.push_back(static_cast<double>(integer));
    set_result(context, percentile_of(samples->reals, samples->percent), false);
  } else if (!samples->integers.empty()) {
    set_result(context, percentile_of(samples->integers, samples->percent), false);
  }
} catch (const std::bad_alloc&) {
  sqlite3_result_error_nomem(context);
}

}  // namespace

int create_functions(sqlite3* connection, const Model& model) {
  constexpr int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  const auto scalar = [&](const char* name, int count, auto* function) {
    return sqlite3_create_function(connection, name, count, flags, const_cast<Model*>(&model), function,
                                   nullptr, nullptr);
  };
  const auto percentile = [&](const char* name, int count) {
    return sqlite3_create_function(connection, name, count, flags, nullptr, nullptr, add_sample,
                                   finish_percentile);
  };
  return std::max({scalar("arg", 2, arg_function), scalar("help", 1, give_help), scalar("help", 2, give_help),
                   percentile("percentile", 2), percentile("median", 1)});
}

}  // namespace zonetrace::trace
