#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/text/quantities.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/model.hpp"
#include "zonetrace/table.hpp"

// Each writer takes a whole model; a filter is applied before, by cutting. All throw Failure.
namespace zonetrace::trace::exporting {

/// Where a writer puts its bytes, and what it has to tell.
class BufferedWriter {
 public:
  explicit BufferedWriter(const TextSink& sink) : sink_(sink) {}

  /// Append to it, and call pass_on() now and then.
  std::string& bytes() { return bytes_; }
  void pass_on() {
    if (bytes_.size() >= piece_size) flush();
  }
  void flush() {
    if (const auto taken = sink_(bytes_); !taken) throw Failure(taken.error().message, taken.error().kind);
    bytes_.clear();
  }

  /// "3 slices: `what`". A count of 0 is no news.
  void note(std::size_t count, std::string_view thing, std::string_view what) {
    if (count > 0)
      notes_.push_back(text::format_count(static_cast<std::int64_t>(count), thing).append(": ").append(what));
  }
  std::vector<std::string>& notes() { return notes_; }

 private:
  static constexpr std::size_t piece_size = 256 << 10;

  const TextSink& sink_;
  std::string bytes_;
  std::vector<std::string> notes_;
};

void write_perfetto(const Model& model, BufferedWriter& out);
void write_chrome(const Model& model, BufferedWriter& out);
void write_systrace(const Model& model, BufferedWriter& out);
void write_sqlite(const std::shared_ptr<const Model>& model, BufferedWriter& out);

}  // namespace zonetrace::trace::exporting
