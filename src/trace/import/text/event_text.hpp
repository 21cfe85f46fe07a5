#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "trace/import/builder/event_kind.hpp"
#include "trace/import/text/payload_decoder.hpp"
#include "trace/import/text/stored_text.hpp"

// For formats whose events have the kernel's names and payloads, but do not stand in lines of ftrace text.
namespace zonetrace::trace {

/// A PayloadDecoder for text that lies anywhere.
class LoosePayloadDecoder {
 public:
  explicit LoosePayloadDecoder(StringPool& strings) : decoder_(strings) {}
  bool decode(const kernel::EventType& type, std::string_view payload, Event& event);

 private:
  PayloadDecoder decoder_;
  std::string padded_;
};

/// Keeps payloads one after another, packed.
class PayloadStore {
 public:
  /// The size is below 1 << PayloadRef::size_bits.
  PayloadRef add(std::string_view payload);
  std::shared_ptr<PackedText> finish();

 private:
  void pack();

  std::shared_ptr<PackedText> packed_ = std::make_shared<PackedText>();
  std::string unpacked_;
};

}  // namespace zonetrace::trace
