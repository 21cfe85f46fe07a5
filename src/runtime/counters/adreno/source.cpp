#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "runtime/counters/adreno/abi.hpp"
#include "runtime/counters/gpu/sources.hpp"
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

/// Counters that are held in KGSL's slots, and given back at the end.
class HeldCounters final : public Session {
 public:
  /// `boot_count` is the file that counts the GPU's power-ups, if each of them clears the counters.
  HeldCounters(Descriptor device, Descriptor boot_count, Clock now)
      : device_(std::move(device)), boot_count_(std::move(boot_count)), now_(now) {}
  ~HeldCounters() override {
    // Closing would do it too, unless a forked child still has the descriptor.
    for (const CounterValue& counter : values_) {
      PutCounter put{counter.group, counter.countable};
      device_.call(put_counter, put);
    }
  }

  /// Gives an errno value, or 0, as take_baseline() does.
  int hold(std::uint32_t group, std::uint32_t countable) {
    GetCounter get{group, countable};
    const int result = device_.call(get_counter, get);
    if (result < 0) return -result;
    values_.push_back({group, countable});
    return 0;
  }

  int take_baseline() {
    // A counter that another process holds has been running, and may start anywhere.
    const int error = fetch();
    before_ = values_;
    has_booted_again();
    read_at_ = now_();
    return error;
  }

  /// Empty if the driver has no such group.
  std::optional<std::uint32_t> slots_of(std::uint32_t group) const {
    QueryGroup query{group};
    if (device_.call(query_group, query) < 0 || query.slots == 0) return std::nullopt;
    return query.slots;
  }

  void read(std::span<Tally> tallies) override {
    if (const int error = fetch(); error != 0) {
      for (Tally& tally : tallies)
        tally.behind =
            error == EPERM ? "the GPU's perfcounter switch was turned off" : "KGSL would not read it";
      return;
    }
    const std::int64_t earlier = std::exchange(read_at_, now_());
    const auto span = static_cast<double>(std::max<std::int64_t>(read_at_ - earlier, 1));
    // When one counter has gone back, those that have passed their old values again are wrong too.
    bool was_reset = has_booted_again();
    for (std::size_t i = 0; i < values_.size(); ++i)
      was_reset = was_reset || values_[i].value < before_[i].value;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (was_reset) {
        tallies[i].miss(span, "the GPU lost its counts, as it does when it powers down");
      } else if (values_[i].value == 0 && !has_slot(values_[i])) {
        // The driver answers 0 for a counter that is in no slot (adreno_perfcounter_read_group).
        tallies[i].miss(span, "KGSL has taken its slot away");
      } else {
        tallies[i].add(static_cast<double>(values_[i].value - before_[i].value), span);
      }
      before_[i].value = values_[i].value;
    }
  }

 private:
  int fetch() {
    for (std::size_t done = 0; done < values_.size(); done += most_per_read) {
      ReadCounters request{&values_[done],
                           static_cast<std::uint32_t>(std::min(most_per_read, values_.size() - done))};
      int result = device_.call(read_counters, request);
      // On 8xx, the GPU's firmware may hold the registers for a moment.
      for (int tries = 0; result == -EAGAIN && tries < 10; ++tries)
        result = device_.call(read_counters, request);
      if (result < 0) return -result;
    }
    return 0;
  }

  /// It must follow fetch(), which wakes the GPU.
  bool has_booted_again() {
    if (!boot_count_) return false;
    std::array<char, 32> text{};
    const int size = boot_count_.kernel().reread(boot_count_.number(), text.data(), text.size());
    const auto boots =
        cpu::parse_unsigned(cpu::trim({text.data(), static_cast<std::size_t>(std::max(size, 0))}));
    const auto earlier = std::exchange(boots_, boots);
    return boots && earlier && boots != earlier;
  }

  bool has_slot(const CounterValue& counter) const {
    std::array<std::uint32_t, 64> countables{};
    QueryGroup query{counter.group, countables.data(), static_cast<std::uint32_t>(countables.size())};
    if (device_.call(query_group, query) < 0 || query.slots > countables.size()) return true;
    return std::count(countables.begin(), countables.begin() + query.slots, counter.countable) > 0;
  }

  Descriptor device_, boot_count_;
  std::optional<std::uint64_t> boots_;
  Clock now_;
  std::int64_t read_at_ = 0;
  std::vector<CounterValue> values_, before_;
};

class AdrenoSource final : public gpu::TableSource {
 public:
  using TableSource::TableSource;

  std::string_view name() const override { return "adreno"; }

  std::optional<double> constant(std::string_view word) override {
    return word == "top_hz" ? gpu::top_clock(machine_) : std::nullopt;
  }

 private:
  Opened start(const gpu::Wanted& counters) override {
    Descriptor device = open_node();
    if (!device)
      return Opened::refused(counters.size(), gpu::explain_node("Adreno", kgsl_node, device.error()));

    Opened opened{std::vector<Lack>(counters.size())};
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
      return Opened::refused(counters.size(), explain_read(error));
    opened.session = std::move(held);
    return opened;
  }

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
};

}  // namespace

std::unique_ptr<Source> make_source(const Machine& machine) {
  return std::make_unique<AdrenoSource>(machine);
}

}  // namespace zonetrace::counters::adreno
