#include "trace/import/text/event_text.hpp"

#include "trace/import/text/scan.hpp"

namespace zonetrace::trace {

bool LoosePayloadDecoder::decode(const kernel::EventType& type, std::string_view payload, Event& event) {
  if (!type.has_meaning()) return true;
  padded_.assign(payload).append(scan::padding, ' ');
  return decoder_.decode(type, std::string_view(padded_).substr(0, payload.size()), event);
}

PayloadRef PayloadStore::add(std::string_view payload) {
  constexpr std::size_t piece_size = 60 << 10;
  if (unpacked_.size() >= piece_size) pack();
  const PayloadRef place(packed_->size() + unpacked_.size(), payload.size());
  unpacked_ += payload;
  return place;
}

void PayloadStore::pack() {
  packed_->append(PackedText::pack(unpacked_, packed_->size()));
  unpacked_.clear();
}

std::shared_ptr<PackedText> PayloadStore::finish() {
  pack();
  return std::move(packed_);
}

}  // namespace zonetrace::trace
