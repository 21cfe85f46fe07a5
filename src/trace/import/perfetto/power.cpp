// The battery, and the power rails that some phones meter.
#include <fmt/core.h>

#include <map>

#include "trace/import/perfetto/packet_decoder.hpp"
#include "trace/import/perfetto/polled_counters.hpp"
#include "trace/model/device_counters.hpp"

namespace zonetrace::trace::perfetto {
namespace {

class BatteryAndRails final : public PacketDecoder {
 public:
  using PacketDecoder::PacketDecoder;

  bool read(const Envelope& packet, const Field& payload) override {
    if (payload.number == field::packet::power_rails) {
      read_rails(packet.time, payload.bytes);
      return true;
    }
    if (payload.number != field::packet::battery || packet.time.clock == none) return false;
    read_battery(packet.time, payload.bytes);
    return true;
  }

  // A ring buffer may have lost the first descriptors, and kept later ones or none.
  void finish() override {
    for (const auto& [key, rail] : rails_) {
      const std::string name = rail.name.empty() ? fmt::format("unnamed_{}", key.second) : rail.name;
      const StringId counter_name =
          names_(fmt::format("{}{}{}", rail_counters.prefix, name, rail_counters.suffix));
      for (const RowId row : rail.readings) {
        auto& counter = std::get<app::Counter>(context_.events[row].detail);
        counter.name = counter_name;
        counter.description = rail.subsystem;
      }
    }
  }

 private:
  struct Rail {
    std::string name;
    StringId subsystem = none;
    /// Rows of the context's events.
    std::vector<RowId> readings;
  };

  void read_battery(Reading time, std::string_view message) {
    const std::string_view battery = field_of(message, field::battery::name).bytes;
    for (const Field& part : Fields(message)) {
      const auto* known =
          std::ranges::find(polled::battery_fields, part.number, &polled::NumberedQuantity::number);
      if (known == std::end(polled::battery_fields)) continue;
      app::Counter counter{.value = part.int64()};
      if (part.number == field::battery::percent) {
        const auto percent = std::bit_cast<float>(part.uint32());
        if (!std::isfinite(percent)) continue;
        counter = app::real_counter(percent);
      }
      counter.name = names_(fmt::format("{}{}{}{}", polled::battery_prefix, battery,
                                        battery.empty() ? "" : ".", known->quantity.name));
      counter.unit = names_(known->quantity.unit);
      counter.polled = true;
      context_.add(time, {.detail = counter});
    }
  }

  void read_rails(Reading packet_time, std::string_view message) {
    // Each session numbers the rails in its own way.
    const std::uint64_t session = field_of(message, field::power_rails::session_uuid).value;
    for (const Field& part : Fields(message)) {
      if (part.number == field::power_rails::descriptor) {
        namespace f = field::rail;
        const Record<f::subsystem> descriptor(part.bytes);
        Rail& rail = rails_[{session, descriptor[f::index].uint32()}];
        rail.name = descriptor[f::name].bytes;
        if (!descriptor[f::subsystem].bytes.empty()) rail.subsystem = names_(descriptor[f::subsystem].bytes);
      } else if (part.number == field::power_rails::energy) {
        read_energy(packet_time, session, part.bytes);
      }
    }
  }

  void read_energy(Reading time, std::uint64_t session, std::string_view message) {
    namespace f = field::rail_energy;
    constexpr std::uint64_t millisecond = 1'000'000;
    const Record<f::microwatt_seconds> energy(message);
    if (energy[f::timestamp_ms].value >= time_limit / millisecond) throw Damage();
    // The meter's own time, which may be well before the poll's.
    if (energy[f::timestamp_ms].value != 0)
      time = context_.clocks.read(0, field::clock_id::boot, energy[f::timestamp_ms].value * millisecond);
    if (time.clock == none || energy[f::microwatt_seconds].int64() < 0) throw Damage();
    const app::Counter counter{
        .value = energy[f::microwatt_seconds].int64(), .unit = names_(rail_unit), .polled = true};
    rails_[{session, energy[f::index].uint32()}].readings.push_back(context_.add(time, {.detail = counter}));
  }

  kernel::Names names_{model_.strings};
  /// By session and index.
  std::map<std::pair<std::uint64_t, std::uint32_t>, Rail> rails_;
};

}  // namespace

std::unique_ptr<PacketDecoder> power_decoder(PacketContext& context) {
  return std::make_unique<BatteryAndRails>(context);
}

}  // namespace zonetrace::trace::perfetto
