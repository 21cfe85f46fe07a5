#include "gather.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cstring>
#include <deque>
#include <future>
#include <limits>
#include <numeric>
#include <thread>
#include <utility>

#include "zonetrace/text.hpp"

namespace zonetrace::python {
namespace {

using Kind = Gathered::Kind;

/// Gives each distinct text a number.
class Dictionary {
 public:
  /// Most names lie once in the trace's string pool, so their address is a hash that costs nothing.
  std::int32_t code_of(std::string_view text) {
    Recent& recent = recent_[reinterpret_cast<std::uintptr_t>(text.data()) % recent_.size()];
    if (recent.code < 0 || recent.text != text) {
      recent.code = find_or_add(text);
      recent.text = words_[static_cast<std::size_t>(recent.code)];
    }
    return recent.code;
  }

  /// Renumbers the codes so that they sort as their texts do.
  std::vector<std::string> finish(std::span<std::int32_t> codes) && {
    for (std::string& word : words_) word = text::valid_utf8(word);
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

  struct Slot {
    std::uint32_t hash = 0;
    std::int32_t code = -1;
  };

  Slot& slot_of(std::uint32_t hash, std::string_view text) {
    for (std::size_t place = hash;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.code < 0 || (slot.hash == hash && words_[static_cast<std::size_t>(slot.code)] == text))
        return slot;
    }
  }

  std::int32_t find_or_add(std::string_view text) {
    if (2 * words_.size() > slots_.size()) {
      for (const Slot& old : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
        if (old.code >= 0) slot_of(old.hash, words_[static_cast<std::size_t>(old.code)]) = old;
      }
    }
    const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(text));
    Slot& slot = slot_of(hash, text);
    if (slot.code < 0) {
      slot = {hash, static_cast<std::int32_t>(words_.size())};
      words_.emplace_back(text);
    }
    return slot.code;
  }

  /// Of a prime size, which spreads the addresses.
  std::array<Recent, 2039> recent_;
  std::deque<std::string> words_;
  /// Open addressing: a map of nodes is a third slower on a column that seldom repeats.
  std::vector<Slot> slots_ = std::vector<Slot>(256);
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

Gathered as_texts(const Table& table, std::size_t column) {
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
    } else {
      std::array<char, 32> digits;
      const auto write = [&](auto number) {
        return std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
      };
      const auto* integer = std::get_if<std::int64_t>(&cell);
      codes[row] = dictionary.code_of(
          {digits.data(), integer != nullptr ? write(*integer) : write(std::get<double>(cell))});
    }
  }
  out.words = std::move(dictionary).finish(codes);
  return out;
}

Gathered gather_column(const Table& table, std::size_t column, Mixed mixed) {
  const ColumnType type = table.columns()[column].type;
  std::optional<Gathered> numbers;
  // Integers among reals stay exact, so a `number` takes the first layout that holds every cell. So does an
  // expression that gave no value, which is mostly a count or a sum.
  if (type != ColumnType::text && type != ColumnType::real)
    numbers = as_numbers<std::int64_t>(table, column, Kind::integer);
  if (!numbers && type != ColumnType::text) numbers = as_numbers<double>(table, column, Kind::real);
  if (numbers) return std::move(*numbers);
  return type == ColumnType::text || mixed == Mixed::as_text ? as_texts(table, column) : Gathered();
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

}  // namespace zonetrace::python
