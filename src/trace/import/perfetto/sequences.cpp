#include "trace/import/perfetto/sequences.hpp"

#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/message.hpp"

namespace zonetrace::trace::perfetto {

void InternedMessages::add(const InternedKey& key, std::string_view message) {
  indexes_.put(key, static_cast<std::uint32_t>(starts_.size() - 1));
  bytes_ += message;
  starts_.push_back(bytes_.size());
}

std::string_view InternedMessages::message(const InternedKey& key) const {
  const std::uint32_t index = indexes_.find(key);
  if (index == none) return {};
  return std::string_view(bytes_).substr(starts_[index], starts_[index + 1] - starts_[index]);
}

std::string_view InternedMessages::text(const InternedKey& key) const {
  return field_of(message(key), field::interned::text).bytes;
}

}  // namespace zonetrace::trace::perfetto
