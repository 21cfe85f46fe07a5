#include <fmt/core.h>

#include "trace/import/perfetto/packet_decoder.hpp"
#include "trace/model/log_messages.hpp"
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

  void finish() override {
    if (!last_time_) return;
    const std::uint64_t ahead = last_time_->nanoseconds - context_.clocks.convert(*last_time_);
    if (ahead != 0 && ahead < time_limit) model_.add_fact("realtime_offset", std::to_string(ahead));
  }

 private:
  void read_event(std::string_view bytes) {
    namespace f = field::log_event;
    // As in common/android_log_constants.proto. A binary event has no priority, and logcat shows it as I.
    constexpr std::string_view priorities = "IIVDIWEF";
    const Record<f::message> event(bytes);
    const std::uint64_t priority = event[f::priority].value;
    const std::uint64_t buffer = event[f::buffer].value;
    const std::string arguments = arguments_of_log_event(bytes);
    const std::string_view message = trim_back(event[f::message] ? event[f::message].bytes : arguments);
    const app::Row row = app::record(
        model_, table_,
        {priorities.substr(priority < priorities.size() ? priority : 0, 1), event[f::tag].bytes, message,
         event[f::buffer] && buffer < std::size(log_buffers) ? Cell(log_buffers[buffer]) : Cell()});
    // The kernel's own lines have the ids 0, which are nobody's.
    const std::int32_t pid = event[f::pid].id() > 0 ? event[f::pid].id() : no_id;
    const std::int32_t tid = event[f::tid].id() > 0 ? event[f::tid].id()
                             : pid != no_id         ? unstated_tid
                                                    : no_id;
    last_time_ = context_.clocks.read(0, field::clock_id::realtime, event[f::timestamp].value);
    context_.add(*last_time_, {.pid = pid, .tid = tid, .detail = row});
    if (const auto notice = read_process_notice(event[f::tag].bytes, message))
      context_.builder.list({notice->pid, no_id, model_.strings.intern(notice->name)});
  }

  std::optional<Reading> last_time_;
  const TableSchema& table_ = *find_model_table("log");
};

}  // namespace

std::unique_ptr<PacketDecoder> android_log_decoder(PacketContext& context) {
  return std::make_unique<AndroidLog>(context);
}

}  // namespace zonetrace::trace::perfetto
