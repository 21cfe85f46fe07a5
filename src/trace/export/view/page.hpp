#pragma once

#include <algorithm>
#include <future>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/page/encoding.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::trace::page {

/// Gathers the columns of a page, and writes them with the viewer around them.
class Page {
 public:
  /// `holds` describes a column of the trace; those for the page's own script have none.
  void add_numbers(const std::string& name, std::span<const std::int64_t> numbers,
                   Coding coding = Coding::plain, std::string_view holds = {});
  /// `bytes` come from append_text().
  void add_texts(const std::string& name, std::size_t rows, std::string bytes, std::string_view holds = {});
  void add_json(const std::string& name, std::string_view json);
  /// Takes over its columns.
  void add(Page other) { std::ranges::move(other.columns_, std::back_inserter(columns_)); }

  /// `holds` is "trace", "profile" or "diff".
  Result<void> write(std::string_view holds, std::string_view title, const TextSink& sink) &&;

 private:
  void add_bytes(const std::string& name, Coding coding, std::size_t rows, std::string bytes,
                 std::string_view holds);

  /// Each as its HTML element.
  std::vector<std::future<std::string>> columns_;
};

}  // namespace zonetrace::trace::page
