#include "trace/import/page/stored_columns.hpp"

#include <fmt/core.h>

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

template <class Decode>
auto StoredColumns::read(const std::string& name, Coding coding, Decode decode) {
  const auto found = elements_.find(name);
  if (found == elements_.end()) {
    throw Failure(
        fmt::format("this page lacks its column {}, so it is cut off or was edited; copy it again", name));
  }
  const auto [tag, base64] = found->second;
  const auto size = to_integer<std::uint32_t>(attribute(tag, "data-bytes"));
  if (!size || attribute(tag, "data-coding") != name_of(coding)) reject(name, "its tag is wrong");
  settings_.check_unpacked_size(unpacked_ += *size);
  settings_.progress(done_ += base64.size());
  try {
    auto cells = decode(unpack(base64, *size));
    const std::size_t rows =
        rows_of_table_.try_emplace(name.substr(0, name.find('.')), cells.size()).first->second;
    if (cells.size() != rows)
      throw Failure(fmt::format("it has {} rows, and its table {}", cells.size(), rows));
    return cells;
  } catch (const Failure& failure) {
    reject(name, failure.what());
  }
}

std::vector<std::int64_t> StoredColumns::numbers(const std::string& name, Coding coding) {
  return read(name, coding, [&](const std::string& bytes) { return decode_numbers(bytes, coding); });
}

std::vector<std::string_view> StoredColumns::texts(const std::string& name, std::string& bytes) {
  return read(name, Coding::text,
              [&](std::string unpacked) { return decode_texts(bytes = std::move(unpacked)); });
}

}  // namespace zonetrace::trace::page
