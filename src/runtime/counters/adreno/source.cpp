#include <array>
#include <cerrno>

#include "runtime/counters/adreno/session.hpp"
#include "runtime/counters/gpu/sources.hpp"
#include "runtime/counters/gpu/sysfs.hpp"
#include "runtime/counters/gpu/table.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/text/escape.hpp"

namespace zonetrace::counters::adreno {
namespace {

constexpr const char* kgsl_node = "/dev/kgsl-3d0";

/// Older chip ids spell the name: core, major, minor and patch.
std::string name_from_digits(std::uint32_t chip) {
  return "Adreno " + std::to_string(chip >> 24) + std::to_string(chip >> 16 & 0xff) +
         std::to_string(chip >> 8 & 0xff);
}

Lack explain_read(int error) {
  if (error != EPERM) return {"KGSL would not read the counters: " + error_text(error)};
  return {
      "this kernel keeps the GPU's counters switched off",
      "adb shell \"echo 1 > /sys/class/kgsl/kgsl-3d0/perfcounter\" (it may need root, restarts the GPU, and "
      "lets every app see the others' GPU work until the next boot)"};
}

class AdrenoSource final : public gpu::TableSource {
 public:
  explicit AdrenoSource(const Machine& machine) : machine_(machine) {}

  std::string_view name() const override { return "adreno"; }

  std::optional<double> constant(std::string_view word) override {
    return word == "top_hz" ? gpu::top_clock(machine_) : std::nullopt;
  }

  Opened open(std::span<const Input> inputs, const Options& /*options*/) override {
    std::vector<gpu::Model::Counter> counters;
    Opened opened{look_up(inputs, counters)};
    if (counters.size() != inputs.size()) return opened;
    Descriptor device = open_node();
    if (!device)
      return Opened::refused(inputs.size(), gpu::explain_node("Adreno", kgsl_node, device.error()));

    Descriptor boot_count;
    if (!probed().model.has_tag("saved")) {
      const std::string path = "/" + std::string(gpu::kgsl_folder) + "reset_count";
      boot_count = {machine_.kernel, machine_.kernel.open(path.c_str(), false)};
      if (!boot_count) {
        opened.notes.push_back("this GPU loses its counts when it powers down, and that may go unseen: " +
                               cpu::describe_failure(path.substr(1), boot_count.error()));
      }
    }
    auto held = std::make_unique<HeldCounters>(std::move(device), std::move(boot_count), machine_.now);
    for (std::size_t i = 0; i < counters.size(); ++i) {
      if (const int error = held->hold(counters[i].block, counters[i].index); error != 0)
        opened.lacks[i] = explain_get(error, counters[i].block, *held);
    }
    if (const int error = held->take_baseline(); error != 0)
      return Opened::refused(inputs.size(), explain_read(error));
    opened.session = std::move(held);
    return opened;
  }

 private:
  Descriptor open_node() const { return {machine_.kernel, machine_.kernel.open(kgsl_node, true)}; }

  Found probe() override {
    const Descriptor device = open_node();
    if (!device) return {gpu::explain_node("Adreno", kgsl_node, device.error())};
    DeviceInfo info;
    GetProperty request{property_device, &info, sizeof info};
    if (const int result = device.call(get_property, request); result < 0)
      return {{"KGSL would not say which GPU it has: " + error_text(-result)}};

    const std::string chip = cpu::format_hex(info.chip_id, 8);
    Found found{.model = gpu::read_model(
                    gpu::adreno_table, chip.substr(2),
                    [](std::string_view id, std::string_view listed) { return id.starts_with(listed); })};
    found.title = found.model.name;
    if (found.title.empty()) found.title = found.model.listed ? name_from_digits(info.chip_id) : "Adreno";
    // Only newer drivers have the name. The last byte stays 0.
    std::array<char, 33> model{};
    request = {property_model, model.data(), model.size() - 1};
    const bool named = device.call(get_property, request) >= 0 && model[0] != 0;
    found.title += " (" + (named ? text::printable(model.data()) + ", " : "") + "chip " + chip + ")";
    return found;
  }

  Lack explain_get(int error, std::uint32_t group, const HeldCounters& held) {
    const std::string block(probed().model.meaning_of(group));
    if (error != EBUSY && error != EINVAL) return {"KGSL would not give the counter: " + error_text(error)};
    const std::optional<std::uint32_t> slots = held.slots_of(group);
    if (!slots) return {"this GPU or its driver has no counters for the " + block};
    if (error == EINVAL) return {"KGSL does not know this counter"};
    return {"all " + std::to_string(*slots) + " counters of the " + block + " are taken",
            "ask for fewer of them, or stop other GPU profilers"};
  }

  Machine machine_;
};

}  // namespace

std::unique_ptr<Source> make_source(const Machine& machine) {
  return std::make_unique<AdrenoSource>(machine);
}

}  // namespace zonetrace::counters::adreno
