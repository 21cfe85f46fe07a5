#include "runtime/cpu/detect/fact_reader.hpp"

#include <algorithm>

#include "runtime/cpu/words.hpp"
#include "runtime/text/escape.hpp"

namespace zonetrace::cpu {

std::optional<std::string_view> FactReader::bytes(std::string_view fact, const std::string& path) {
  const FileContent content = source_.read(path);
  last_was_missing_ = content.missing();
  if (content) return content.bytes;
  if (!content.missing()) note(fact, describe_failure(path, content.error));
  return std::nullopt;
}

std::optional<std::string_view> FactReader::text(std::string_view fact, const std::string& path) {
  auto content = bytes(fact, path);
  if (!content) return std::nullopt;
  if (content->starts_with(byte_order_mark)) content->remove_prefix(byte_order_mark.size());
  if (const std::string_view trimmed = trim(*content); !trimmed.empty()) return trimmed;
  note(fact, "/" + path + " is empty");
  return std::nullopt;
}

std::optional<std::int64_t> FactReader::number(std::string_view fact, const std::string& path,
                                               std::int64_t least, std::int64_t most) {
  const auto content = text(fact, path);
  if (!content) return std::nullopt;
  const auto value = parse_integer(*content, least, most);
  if (!value) note_garbled(fact, path, *content);
  return value;
}

std::optional<CpuList> FactReader::cpus(std::string_view fact, const std::string& path) {
  const auto content = text(fact, path);
  if (!content) return std::nullopt;
  auto list = parse_cpu_list(*content);
  if (!list) note_garbled(fact, path, *content);
  return list;
}

std::optional<CpuidLeaves> FactReader::leaves(std::string_view fact, const std::string& path) {
  const auto content = bytes(fact, path);
  if (!content) return std::nullopt;
  auto parsed = CpuidLeaves::from_bytes(*content);
  if (!parsed) note_garbled(fact, path, *content);
  return parsed;
}

void FactReader::note(std::string_view fact, std::string reason) {
  if (std::none_of(gaps_.begin(), gaps_.end(), [&](const Gap& gap) { return gap.fact == fact; })) {
    gaps_.push_back({std::string(fact), std::move(reason)});
  }
}

void FactReader::note_garbled(std::string_view fact, std::string_view path, std::string_view content) {
  constexpr std::size_t shown = 24;
  std::string reason = std::string("/").append(path).append(" makes no sense: '");
  text::append_printable(reason, content.substr(0, shown));
  note(fact, reason.append(content.size() > shown ? "...'" : "'"));
}

}  // namespace zonetrace::cpu
