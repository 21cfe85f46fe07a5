#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/common/format.hpp"
#include "trace/import/page/encoding.hpp"

namespace zonetrace::trace::page {

/// The columns in a page's HTML, which must outlive this. Everything throws Failure.
class StoredColumns {
 public:
  StoredColumns(std::string_view html, const ReadSettings& settings);

  bool has(const std::string& name) const { return elements_.contains(name); }
  /// These two take the column away.
  std::vector<std::int64_t> numbers(const std::string& name);
  /// They are views of `bytes`.
  std::vector<std::string_view> texts(const std::string& name, std::string& bytes);
  /// Fails unless it has it.
  void require(const std::string& name) const;
  /// So many more bytes were made of a column.
  void count_unpacked(std::uint64_t bytes) { settings_.check_unpacked_size(unpacked_ += bytes); }

  // For migrations.
  void rename(std::string_view old_start, std::string_view new_start);
  void add(const std::string& name, std::vector<std::int64_t> numbers) {
    elements_[name].made = std::move(numbers);
  }

  [[noreturn]] static void reject(const std::string& name, std::string_view why);

 private:
  struct Element {
    std::string_view tag;
    std::string_view base64;
    std::vector<std::int64_t> made;
  };

  Element take(const std::string& name);
  template <class Decode>
  auto read(const std::string& name, const Element& element, Decode decode);

  const ReadSettings& settings_;
  std::map<std::string, Element> elements_;
  std::map<std::string, std::size_t> rows_of_table_;
  std::uint64_t unpacked_ = 0;
  std::uint64_t done_ = 0;
};

/// The value of an attribute in a tag, or nothing.
std::string_view attribute(std::string_view tag, std::string_view name);

}  // namespace zonetrace::trace::page
