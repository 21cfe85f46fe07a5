#pragma once

#include <array>
#include <charconv>
#include <string>

#include "zonetrace/table.hpp"

namespace zonetrace::table {

/// Collects output and hands it to a sink in large pieces.
class OutputBuffer {
 public:
  explicit OutputBuffer(const TextSink& sink) : sink_(sink) {}

  std::string& text() { return text_; }
  /// False once the sink has failed, so that a writer can stop.
  bool end_row() { return text_.size() < piece_size || flush().ok(); }
  const Result<void>& flush() {
    if (status_) status_ = sink_(text_);
    text_.clear();
    return status_;
  }

 private:
  static constexpr std::size_t piece_size = 64 << 10;
  const TextSink& sink_;
  std::string text_;
  Result<void> status_;
};

/// Appends one row to `text`. Called from several threads at once.
using RowFormatter = std::function<void(std::size_t row, std::string& text, std::string& scratch)>;
/// The blocks of a long table are formatted on all cores.
void write_rows(std::size_t count, const RowFormatter& format, OutputBuffer& out);

/// For a double, the shortest text that reads back the same.
void append_number(std::string& out, auto value) {
  std::array<char, 32> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

void append_json_cell(std::string& out, const Cell& cell);

/// Of one column in the `table` format.
struct Layout {
  std::size_t width = 0;
  bool has_text = false;
  bool nanosecond_digits = false;
};

/// Widens `measured` to hold these rows too. If it was empty, the headings come first.
void write_aligned(const Table& table, const WriteOptions& options, std::vector<Layout>& measured,
                   OutputBuffer& out);
void write_csv(const Table& table, bool with_header, OutputBuffer& out);
/// Lines, or the elements of an array without its brackets and its last line end.
void write_json(const Table& table, Format format, bool follow_others, OutputBuffer& out);

}  // namespace zonetrace::table
