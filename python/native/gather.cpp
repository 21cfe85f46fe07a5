#include "gather.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <deque>
#include <future>
#include <numeric>

#include "runtime/text/escape.hpp"
#include "table/writers.hpp"
#include "trace/model/flat_map.hpp"

namespace zonetrace::python {
namespace {

using Kind = Gathered::Kind;

/// Gives each distinct text a number.
class Dictionary {
 public:
  /// Most names lie once in the trace's string pool, so their address is a hash that costs nothing.
  std::int32_t code_of(std::string_view text) {
    Recent& recent = recent_[trace::hash_of(reinterpret_cast<std::uintptr_t>(text.data())) % recent_.size()];
    if (recent.code < 0 || recent.text != text) {
      recent.code = find_or_add(text);
      recent.text = words_[static_cast<std::size_t>(recent.code)];
    }
    return recent.code;
  }

  /// Renumbers the codes so that they sort as their texts do.
  std::vector<std::string> finish(std::span<std::int32_t> codes) && {
    for (std::string& word : words_) word = valid_utf8(word);
    std::vector<std::size_t> order(words_.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [this](std::size_t a, std::size_t b) { return words_[a] < words_[b]; });
    std::vector<std::string> sorted;
    std::vector<std::int32_t> places(words_.size() + 1, -1);
    for (const std::size_t code : order) {
      if (sorted.empty() || sorted.back() != words_[code]) sorted.push_back(std::move(words_[code]));
      places[code + 1] = static_cast<std::int32_t>(sorted.size() - 1);
    }
    for (std::int32_t& code : codes) code = places[static_cast<std::size_t>(code) + 1];
    return sorted;
  }

 private:
  struct Recent {
    std::string_view text;
    std::int32_t code = -1;
  };

  std::int32_t find_or_add(std::string_view text) {
    std::uint32_t code = codes_.find(text);
    if (code == trace::none) {
      code = static_cast<std::uint32_t>(words_.size());
      codes_.put(words_.emplace_back(text), code);
    }
    return static_cast<std::int32_t>(code);
  }

  std::array<Recent, 2048> recent_;
  std::deque<std::string> words_;
  trace::FlatMap<std::string_view> codes_;
};

bool store(const Cell& cell, std::int64_t& to) {
  const auto* integer = std::get_if<std::int64_t>(&cell);
  if (integer != nullptr) to = *integer;
  return integer != nullptr;
}

bool store(const Cell& cell, double& to) {
  constexpr std::int64_t largest_exact = std::int64_t{1} << 53;
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    to = static_cast<double>(*integer);
    return *integer >= -largest_exact && *integer <= largest_exact;
  }
  const auto* real = std::get_if<double>(&cell);
  if (real != nullptr) to = *real;
  return real != nullptr;
}

template <class Number>
std::optional<Gathered> as_numbers(const Table& table, std::size_t column, Kind kind) {
  const std::size_t rows = table.row_count();
  Gathered out{kind, Buffer(rows * sizeof(Number))};
  auto* values = out.values.as<Number>();
  std::string scratch;
  for (std::size_t row = 0; row < rows; ++row) {
    const Cell cell = table.cell(row, column, scratch);
    if (store(cell, values[row])) continue;
    if (!std::holds_alternative<std::monostate>(cell)) return std::nullopt;
    if (out.nulls.size() == 0) {
      out.nulls = Buffer(rows);
      std::memset(out.nulls.as<bool>(), 0, rows);
    }
    out.nulls.as<bool>()[row] = true;
    values[row] = std::numeric_limits<Number>::quiet_NaN();  // 0 for an integer
  }
  return out;
}

Gathered as_texts(const Table& table, std::size_t column, Mixed mixed) {
  Gathered out{Kind::text, Buffer(table.row_count() * sizeof(std::int32_t))};
  const std::span codes(out.values.as<std::int32_t>(), table.row_count());
  Dictionary dictionary;
  std::string scratch;
  for (std::size_t row = 0; row < codes.size(); ++row) {
    const Cell cell = table.cell(row, column, scratch);
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
      codes[row] = dictionary.code_of(*text);
    } else if (std::holds_alternative<std::monostate>(cell)) {
      codes[row] = -1;
    } else if (mixed == Mixed::as_text) {
      scratch.clear();
      if (const auto* integer = std::get_if<std::int64_t>(&cell)) table::append_integer(scratch, *integer);
      if (const auto* real = std::get_if<double>(&cell)) table::append_real(scratch, *real);
      codes[row] = dictionary.code_of(scratch);
    } else {
      return {};
    }
  }
  out.words = std::move(dictionary).finish(codes);
  return out;
}

/// A Table declares no types. Where no cell tells, the name does, so that a script still works on a trace
/// that has, say, no process names.
Cell typical_cell(const Table& table, std::size_t column) {
  std::string scratch;
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    if (const Cell cell = table.cell(row, column, scratch); cell.index() != 0)
      return std::holds_alternative<std::string_view>(cell) ? Cell(std::string_view()) : cell;
  }
  const auto& [name, unit] = table.columns()[column];
  if (unit == Unit::percent) return 0.0;
  for (const std::string_view ending :
       {"name",    "state", "kind",    "args",   "track",    "function", "class",  "detail",
        "cause",   "type",  "package", "path",   "status",   "unit",     "advice", "reason",
        "command", "trace", "event",   "module", "category", "missing"}) {
    if (name.ends_with(ending)) return std::string_view();
  }
  return std::int64_t{0};
}

Gathered gather_column(const Table& table, std::size_t column, Mixed mixed) {
  const Cell typical = typical_cell(table, column);
  std::optional<Gathered> numbers;
  if (std::holds_alternative<std::int64_t>(typical))
    numbers = as_numbers<std::int64_t>(table, column, Kind::integer);
  if (!numbers && !std::holds_alternative<std::string_view>(typical))
    numbers = as_numbers<double>(table, column, Kind::real);
  return numbers ? std::move(*numbers) : as_texts(table, column, mixed);
}

}  // namespace

Buffer::Buffer(std::size_t bytes) : size_(bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  constexpr std::size_t cache_line = 64;
  const std::size_t unit = bytes >= huge_page ? huge_page : cache_line;
  const std::size_t reserved = (bytes / unit + 1) * unit;
  data_.reset(std::aligned_alloc(unit, reserved), std::free);
  if (!data_) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Small pages would cost more in faults than the gathering itself.
  if (unit == huge_page) madvise(data_.get(), reserved, MADV_HUGEPAGE);
#endif
}

Result<std::vector<Gathered>> gather(const Table& table, Mixed mixed) {
  constexpr std::size_t rows_worth_a_thread = 20'000;
  std::vector<Gathered> columns(table.columns().size());
  std::atomic<std::size_t> taken = 0;
  const auto work = [&] {
    // Text takes longest and mostly stands last, so it goes first.
    for (std::size_t count = 0; (count = ++taken) <= columns.size();)
      columns[columns.size() - count] = gather_column(table, columns.size() - count, mixed);
  };
  const std::size_t threads = std::min<std::size_t>(
      {table.row_count() / rows_worth_a_thread, columns.size(), std::thread::hardware_concurrency()});
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
  if (auto read = table.status(); !read) return read.error();
  return columns;
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  for (;;) {
    const std::size_t plain =
        text::count_leading(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
    valid += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return valid;
    const text::Character character = text::first_character(text);
    valid += character.valid ? text.substr(0, character.size) : "\xef\xbf\xbd";
    text.remove_prefix(character.size);
  }
}

}  // namespace zonetrace::python
