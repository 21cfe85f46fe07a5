#include <bit>

#include "runtime/counters/gpu/sources.hpp"
#include "runtime/counters/mali/reader.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::counters::mali {
namespace {

struct Interface {
  std::string_view name;
  Result<std::unique_ptr<Reader>> (*open)(const Device&, const Wanted&, Clock);
};

/// Those that the driver has, the better first.
std::vector<Interface> interfaces_of(const Device& device) {
  constexpr Interface vinstr{"vinstr", open_vinstr}, prfcnt{"kinstr_prfcnt", open_prfcnt};
  const auto is_at_least = [&](abi::Version job_manager, abi::Version csf) {
    return device.driver != Device::Driver::legacy &&
           device.version >= (device.driver == Device::Driver::csf ? csf : job_manager);
  };
  const bool has_large_blocks = device.architecture >= 11;
  if (has_large_blocks || is_at_least({11, 40}, {1, 21})) return {prfcnt};
  if (is_at_least({11, 37}, {1, 17})) return {prfcnt, vinstr};
  if (is_at_least({11, 34}, {1, 10})) return {vinstr, prfcnt};
  return {vinstr};
}

std::string describe(const Device& device, std::string_view model_name) {
  const char* driver = device.driver == Device::Driver::csf ? "CSF " : "job-manager ";
  return std::string(model_name.empty() ? "Mali " + device.product : model_name) + " (id " +
         cpu::format_hex(device.gpu_id, 8) + ", " +
         text::format_count(std::popcount(device.core_mask), "core") + " in mask " +
         cpu::format_hex(device.core_mask) + ", " + text::format_count(device.l2_slices, "L2 slice") + ", " +
         driver + "driver " + std::to_string(device.version.major) + "." +
         std::to_string(device.version.minor) + ")";
}

class MaliSource final : public gpu::TableSource {
 public:
  using TableSource::TableSource;

  std::string_view name() const override { return "mali"; }

  std::optional<double> constant(std::string_view word) override {
    if (word == "cores") return std::popcount(facts_.core_mask);
    if (word == "slices") return facts_.l2_slices;
    if (word == "bus_bytes") return facts_.bus_bytes;
    if (word != "top_hz") return std::nullopt;
    const std::optional<double> listed = gpu::top_clock(machine_);
    return listed ? listed : facts_.top_hz;
  }

 private:
  Opened start(const Wanted& wanted) override {
    Device device = connect(machine_.kernel);
    if (device.lack) return Opened::refused(wanted.size(), device.lack);

    std::string reason = "the Mali driver gives no counters";
    for (const Interface& way : interfaces_of(device)) {
      auto reader = way.open(device, wanted, machine_.now);
      if (!reader) {
        reason.append("; ").append(way.name).append(": ").append(reader.error().message);
        continue;
      }
      (*reader)->keep(std::move(device.file));
      return {std::vector<Lack>(wanted.size()), *std::move(reader)};
    }
    return Opened::refused(wanted.size(), {reason,
                                           "use the probe from adb shell, or make the app debuggable: from "
                                           "Android 16 QPR2, Pixels allow no others. Some phones need root"});
  }

  Found probe() override {
    facts_ = connect(machine_.kernel);
    facts_.file = Descriptor();
    if (facts_.lack) return {facts_.lack};
    gpu::Model model =
        gpu::read_model(gpu::mali_table, facts_.product,
                        [](std::string_view id, std::string_view listed) { return id == listed; });
    std::string title = describe(facts_, model.name);
    return {.title = std::move(title), .model = std::move(model)};
  }

  /// With its descriptor closed.
  Device facts_;
};

}  // namespace

std::unique_ptr<Source> make_source(const Machine& machine) { return std::make_unique<MaliSource>(machine); }

}  // namespace zonetrace::counters::mali
