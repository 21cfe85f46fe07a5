#pragma once

#include <memory>

#include "trace/import/builder/builder.hpp"
#include "trace/import/perfetto/call_stacks.hpp"
#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/message.hpp"
#include "trace/import/perfetto/sequences.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace::perfetto {

/// What the decoders of one trace share.
struct PacketContext {
  Model& model;
  Builder& builder;
  Clocks& clocks;
  InternedMessages interned;
  CallStacks stacks{model, interned};
  /// In file order, each on its own clock, until the last snapshot has tied that to the trace's.
  ColumnArray<AppEvent> events;
  ColumnArray<std::uint32_t> event_clocks;

  /// The builder will get it in time order. Gives its row in `events`.
  RowId add(Reading time, AppEvent event) {
    if (events.size() == 1'000'000'000) {
      throw Failure("more than 1,000,000,000 track events and samples, which is the limit; split the file");
    }
    event.ts = static_cast<Timestamp>(time.nanoseconds);
    events.push_back(event);
    event_clocks.push_back(time.clock);
    return static_cast<RowId>(events.size() - 1);
  }
};

/// Reads some kinds of packet. Either call may throw Damage, which counts as one damaged packet.
class PacketDecoder {
 public:
  explicit PacketDecoder(PacketContext& context) : context_(context), model_(context.model) {}
  virtual ~PacketDecoder() = default;
  /// Packets come in file order. False for one that it does not read.
  virtual bool read(const Envelope& packet, const Field& payload) = 0;
  /// After the last packet, when the clocks are resolved.
  virtual void finish() {}

 protected:
  PacketContext& context_;
  Model& model_;
};

#define ZT_PACKET_DECODER(name) std::unique_ptr<PacketDecoder> name(PacketContext& context);
#include "trace/import/perfetto/packet_decoders.inc"
#undef ZT_PACKET_DECODER

}  // namespace zonetrace::trace::perfetto
