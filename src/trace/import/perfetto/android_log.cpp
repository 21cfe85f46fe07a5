#include <fmt/core.h>

#include "trace/import/perfetto/packet_decoder.hpp"
#include "trace/model/words.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace::trace::perfetto {
namespace {

/// A binary event has arguments in place of a message (android_log_data_source.cc, ParseBinaryEvent).
std::string arguments_of_log_event(std::string_view event) {
  namespace f = field::log_argument;
  std::string text;
  for (const Field& part : Fields(event)) {
    if (part.number != field::log_event::argument) continue;
    const Record<f::text> argument(part.bytes);
    text.append(text.empty() ? "" : " ").append(argument[f::name].bytes).append(argument[f::name] ? "=" : "");
    if (argument[f::integer]) text += std::to_string(argument[f::integer].int64());
    if (argument[f::real]) text += fmt::format("{}", std::bit_cast<float>(argument[f::real].uint32()));
    text += argument[f::text].bytes;
  }
  return text;
}

class AndroidLog final : public PacketDecoder {
 public:
  using PacketDecoder::PacketDecoder;

  bool read(const Envelope& /*packet*/, const Field& payload) override {
    if (payload.number != field::packet::android_log) return false;
    for (const Field& part : Fields(payload.bytes)) {
      if (part.number == field::android_log::event) read_event(part.bytes);
    }
    return true;
  }

 private:
  void read_event(std::string_view bytes) {
    namespace f = field::log_event;
    // As in common/android_log_constants.proto. A binary event has no priority, and logcat shows it as I.
    constexpr std::string_view priorities = "IIVDIWEF";
    constexpr std::string_view buffers[] = {"main",  "radio", "events",   "system",
                                            "crash", "stats", "security", "kernel"};
    const Record<f::message> event(bytes);
    const std::uint64_t priority = event[f::priority].value;
    const std::uint64_t buffer = event[f::buffer].value;
    const std::string arguments = arguments_of_log_event(bytes);
    const app::Row row =
        app::record(model_, table_,
                    {priorities.substr(priority < priorities.size() ? priority : 0, 1), event[f::tag].bytes,
                     event[f::message] ? trim_back(event[f::message].bytes) : arguments,
                     buffer < std::size(buffers) ? Cell(buffers[buffer]) : Cell()});
    // The kernel's own lines have the ids 0, which are nobody's.
    const auto id = [&](std::uint32_t number) { return event[number].id() > 0 ? event[number].id() : no_id; };
    context_.add(context_.clocks.read(0, field::clock_id::realtime, event[f::timestamp].value),
                 {.pid = id(f::pid), .tid = id(f::tid), .detail = row});
  }

  const TableSchema& table_ = *find_model_table("log");
};

}  // namespace

std::unique_ptr<PacketDecoder> android_log_decoder(PacketContext& context) {
  return std::make_unique<AndroidLog>(context);
}

}  // namespace zonetrace::trace::perfetto
