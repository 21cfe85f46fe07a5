// process_stats and sys_stats: what the recorder polled from /proc and /sys.
#include <fmt/format.h>

#include <map>

#include "runtime/text/quantities.hpp"
#include "trace/import/perfetto/packet_decoder.hpp"
#include "trace/import/perfetto/polled_counters.hpp"

namespace zonetrace::trace::perfetto {
namespace {

class PolledStatistics final : public PacketDecoder {
 public:
  using PacketDecoder::PacketDecoder;

  bool read(const Envelope& packet, const Field& payload) override {
    const bool of_system = payload.number == field::packet::sys_stats;
    if ((!of_system && payload.number != field::packet::process_stats) || packet.time.clock == none)
      return false;
    time_ = packet.time;
    cpus_seen_ = gpus_seen_ = 0;
    for (const Field& part : Fields(payload.bytes)) {
      if (!of_system) {
        if (part.number == polled::process_group.entry) read_group(polled::process_group, part.bytes);
      } else if (!read_system_part(part) && part.number != field::sys_stats::collection_end) {
        skip(name_of_part(part.number), part);
      }
    }
    return true;
  }

  void finish() override {
    std::vector<std::string> named;
    for (const auto& [kind, bytes] : skipped_bytes_)
      named.push_back(fmt::format("{} ({})", kind, text::format_bytes(bytes)));
    model_.add_diagnostic({"skipped_statistics", skipped_, Harm::harmless,
                           fmt::format("{} of sys_stats and process_stats that no table holds: {}",
                                       text::format_count(skipped_, "part"), fmt::join(named, ", "))});
  }

 private:
  static std::string_view name_of_part(std::uint32_t number) {
    for (const auto& [known, name] : field::sys_stats::skipped_kinds) {
      if (known == number) return name;
    }
    return "newer fields";
  }

  void skip(std::string_view kind, const Field& part) {
    constexpr std::int64_t tag_and_length = 2;
    ++skipped_;
    skipped_bytes_[kind] += tag_and_length + std::ssize(part.bytes);
  }

  void add(const polled::Quantity& quantity, std::int64_t value, std::int32_t pid = no_id,
           std::uint32_t cpu = none) {
    if (__builtin_mul_overflow(value, quantity.scale, &value)) throw Damage();
    const app::Counter counter{.name = names_(quantity.name),
                               .cpu = cpu,
                               .value = value,
                               .unit = quantity.unit.empty() ? none : names_(quantity.unit),
                               .polled = true};
    context_.add(time_, {.pid = pid, .detail = counter});
  }

  bool add_field(const polled::Group& group, const Field& part, std::int32_t pid = no_id,
                 std::uint32_t cpu = none) {
    const auto known = std::ranges::find(group.fields, part.number, &polled::NumberedQuantity::number);
    if (known == group.fields.end() || part.is_bytes) return false;
    add(known->quantity, part.int64(), pid, cpu);
    return true;
  }

  void read_group(const polled::Group& group, std::string_view entry) {
    const bool of_cpu = group.owner == polled::Group::Owner::cpu;
    const std::int32_t id = field_of(entry, field::polled_entry::id).id();
    if (of_cpu ? static_cast<std::uint32_t>(id) >= cpu_limit : id <= 0) throw Damage();
    for (const Field& part : Fields(entry)) {
      if (part.number == field::polled_entry::id) continue;
      if (!add_field(group, part, of_cpu ? no_id : id, of_cpu ? static_cast<std::uint32_t>(id) : none))
        skip(of_cpu ? "newer fields" : "threads, files and other facts of processes", part);
    }
  }

  void add_cpu_clock(std::uint64_t khz) {
    if (cpus_seen_ == cpu_limit) throw Damage();
    // An offline CPU has 0.
    if (khz != 0) add(polled::cpu_clocks.quantity, static_cast<std::uint32_t>(khz), no_id, cpus_seen_);
    ++cpus_seen_;
  }

  void add_gpu_clock(std::uint64_t mhz) {
    constexpr std::uint32_t most_gpus = 64;
    if (gpus_seen_ == most_gpus) throw Damage();
    polled::Quantity clock = polled::gpu_clocks.quantity;
    const std::string numbered = fmt::format("{} {}", clock.name, gpus_seen_);
    if (gpus_seen_++ != 0) clock.name = numbered;
    add(clock, static_cast<std::uint32_t>(mhz));
  }

  /// False for a part that no table holds.
  bool read_system_part(const Field& part) {
    namespace f = field::polled_entry;
    for (const polled::List& list : polled::lists) {
      if (list.entry != part.number) continue;
      const Record<f::value> entry(part.bytes);
      const std::uint64_t index = entry[f::id].value - 1;
      if (index >= list.names.size()) return false;
      add({list.names[index], list.unit, list.scale}, entry[f::value].int64());
      return true;
    }
    for (const polled::NamedList& list : polled::named_lists) {
      if (list.entry != part.number) continue;
      const std::string name =
          fmt::format("{}{}", field_of(part.bytes, list.name_field).bytes, list.quantity.name);
      // A sensor that is switched off gives no value.
      if (const Field value = field_of(part.bytes, f::value))
        add({name, list.quantity.unit, list.quantity.scale}, value.int64());
      return true;
    }
    if (part.number == polled::cpu_group.entry) {
      read_group(polled::cpu_group, part.bytes);
    } else if (part.number == polled::cpu_clocks.number) {
      each_varint(part, [this](std::uint64_t khz) { add_cpu_clock(khz); });
    } else if (part.number == polled::gpu_clocks.number) {
      each_varint(part, [this](std::uint64_t mhz) { add_gpu_clock(mhz); });
    } else {
      return add_field(polled::system_group, part);
    }
    return true;
  }

  kernel::Names names_{model_.strings};
  /// Of the packet that is being read.
  Reading time_;
  std::uint32_t cpus_seen_ = 0;
  std::uint32_t gpus_seen_ = 0;

  std::int64_t skipped_ = 0;
  std::map<std::string_view, std::int64_t> skipped_bytes_;
};

}  // namespace

std::unique_ptr<PacketDecoder> statistics_decoder(PacketContext& context) {
  return std::make_unique<PolledStatistics>(context);
}

}  // namespace zonetrace::trace::perfetto
