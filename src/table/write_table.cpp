#include <algorithm>
#include <future>
#include <utility>

#include "table/table_stream.hpp"
#include "table/thread_count.hpp"

namespace zonetrace {
namespace table {

void write_rows(std::size_t count, const RowFormatter& format, OutputBuffer& out) {
  constexpr std::size_t block = 4096;
  // One thread writes it all out, and keeps up with about this many.
  constexpr std::size_t most_useful = 8;
  const auto format_block = [&](std::size_t first, std::string text) {
    std::string scratch;
    for (std::size_t row = first; row < std::min(first + block, count); ++row) format(row, text, scratch);
    return text;
  };
  // A query's rows come in hundreds of pieces, and the count reads the cgroup's files.
  const auto threads = [] {
    static const std::size_t allowed = thread_count();
    return allowed;
  };
  std::vector<std::string> spares(count <= block ? 0 : std::min(threads(), most_useful) - 1);
  for (std::size_t first = 0; first < count && out.end_row(); first += (1 + spares.size()) * block) {
    std::vector<std::future<std::string>> later;
    later.reserve(spares.size());
    for (std::string& spare : spares)
      later.push_back(std::async(format_block, first + (later.size() + 1) * block, std::move(spare)));
    out.text() = format_block(first, std::move(out.text()));
    for (std::size_t i = 0; i < later.size(); ++i) {
      out.flush();
      spares[i] = std::exchange(out.text(), later[i].get());
    }
  }
}

Result<void> TableStream::add(const Table& rows) {
  if (options_.format == Format::table) {
    write_aligned(rows, options_, layouts_, out_);
  } else if (options_.format == Format::csv) {
    write_csv(rows, !started_, out_);
  } else {
    if (options_.format == Format::json && !started_) out_.text() += '[';
    write_json(rows, options_.format, has_rows_, out_);
  }
  started_ = true;
  has_rows_ = has_rows_ || !rows.empty();
  if (auto flushed = out_.flush(); !flushed) return flushed;
  return rows.status();
}

Result<void> TableStream::finish() {
  if (options_.format != Format::json) return {};
  out_.text() += has_rows_ ? "\n]\n" : "]\n";
  return out_.flush();
}

}  // namespace table

Result<void> write_table(const Table& table, const WriteOptions& options, const TextSink& sink) {
  table::TableStream stream(options, sink);
  const Result<void> added = stream.add(table);
  return added ? stream.finish() : added;
}

Result<std::string> to_string(const Table& table, const WriteOptions& options) {
  std::string text;
  const auto written = write_table(table, options, [&](std::string_view piece) {
    text += piece;
    return Result<void>();
  });
  if (!written) return written.error();
  return text;
}

}  // namespace zonetrace
