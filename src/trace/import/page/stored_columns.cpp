#include "trace/import/page/stored_columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::page {

std::string_view attribute(std::string_view tag, std::string_view name) {
  const std::size_t at = tag.find(std::string(name) + "=\"");
  if (at == npos) return {};
  tag.remove_prefix(at + name.size() + 2);
  return take_until(tag, '"');
}

StoredColumns::StoredColumns(std::string_view html, const ReadSettings& settings) : settings_(settings) {
  for (take_until(html, '<'); !html.empty();) {
    std::string_view element = take_until(html, '<');
    // With nothing after it, an element may have been cut short.
    if (html.empty() || !element.starts_with("script")) continue;
    const std::string_view tag = take_until(element, '>');
    elements_.try_emplace(std::string(attribute(tag, "data-column")), Element{tag, element});
  }
}

void StoredColumns::reject(const std::string& name, std::string_view why) {
  throw Failure(
      fmt::format("this page is damaged in its column {}: {}; copy it again, or make it again with "
                  "'zonetrace view'",
                  name, why));
}

void StoredColumns::require(const std::string& name) const {
  if (has(name)) return;
  throw Failure(
      fmt::format("this page lacks its column {}, so it is cut off or was edited; copy it again", name));
}

StoredColumns::Element StoredColumns::take(const std::string& name) {
  require(name);
  return std::move(elements_.extract(name).mapped());
}

template <class Decode>
auto StoredColumns::read(const std::string& name, const Element& element, Decode decode) {
  const auto size = to_integer<std::uint32_t>(attribute(element.tag, "data-bytes"));
  const auto* coding = std::ranges::find(coding_names, attribute(element.tag, "data-coding"));
  if (!size || coding == std::end(coding_names)) reject(name, "its tag is wrong");
  settings_.check_unpacked_size(unpacked_ += *size);
  settings_.progress(done_ += element.base64.size());
  try {
    auto cells = decode(unpack(element.base64, *size), static_cast<Coding>(coding - coding_names));
    const std::size_t rows =
        rows_of_table_.try_emplace(name.substr(0, name.find('.')), cells.size()).first->second;
    if (cells.size() != rows)
      throw Failure(fmt::format("it has {} rows, and its table {}", cells.size(), rows));
    return cells;
  } catch (const Failure& failure) {
    reject(name, failure.what());
  }
}

std::vector<std::int64_t> StoredColumns::numbers(const std::string& name) {
  Element element = take(name);
  return element.tag.empty() ? std::move(element.made) : read(name, element, decode_numbers);
}

std::vector<std::string_view> StoredColumns::texts(const std::string& name, std::string& bytes) {
  return read(name, take(name),
              [&](std::string unpacked, Coding) { return decode_texts(bytes = std::move(unpacked)); });
}

void StoredColumns::rename(std::string_view old_start, std::string_view new_start) {
  std::map<std::string, Element> renamed;
  for (auto& [name, element] : elements_) {
    const bool matches = name == old_start || (old_start.ends_with('.') && name.starts_with(old_start));
    renamed[matches ? std::string(new_start) + name.substr(old_start.size()) : name] = std::move(element);
  }
  elements_ = std::move(renamed);
}

}  // namespace zonetrace::trace::page
