#include "runtime/cpu/activity/windows.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/platform/windows/cpu_calls.hpp"

// These need windows.h before them.
#include <pdh.h>
#include <pdhmsg.h>

namespace zonetrace::cpu::platform {
namespace {

class PdhSensors final : public SensorReader {
 public:
  PdhSensors() {
    if (PdhOpenQueryW(nullptr, 0, &query_) != ERROR_SUCCESS) return;
    performance_ = add(L"\\Processor Information(*)\\% Processor Performance");
    kelvin_ = add(L"\\Thermal Zone Information(*)\\Temperature");
    passive_limit_ = add(L"\\Thermal Zone Information(*)\\% Passive Limit");
    // The clock is a mean between two collections.
    PdhCollectQueryData(query_);
  }
  PdhSensors(const PdhSensors&) = delete;
  PdhSensors& operator=(const PdhSensors&) = delete;
  ~PdhSensors() override {
    if (query_ != nullptr) PdhCloseQuery(query_);
  }

  SensorSample read() override {
    WindowsSensorValues values;
    for (int group = 0; group < groups_.count(); ++group) {
      const std::string bytes = power_of_group(group).value_or("");
      for (int i = 0; i < groups_.size_of(group); ++i)
        values.power.push_back(decode_processor_power(bytes, i));
    }
    if (query_ != nullptr && PdhCollectQueryData(query_) == ERROR_SUCCESS) {
      values.percent_performance = instances_of(performance_);
      values.zone_kelvin = instances_of(kelvin_);
      values.zone_passive_limit = instances_of(passive_limit_);
    }
    return windows_sensor_sample(values, groups_);
  }

 private:
  /// Counters' names are translated, so only the English call works everywhere.
  PDH_HCOUNTER add(const wchar_t* path) const {
    PDH_HCOUNTER counter = nullptr;
    return PdhAddEnglishCounterW(query_, path, 0, &counter) == ERROR_SUCCESS ? counter : nullptr;
  }

  static std::vector<CounterInstance> instances_of(PDH_HCOUNTER counter) {
    using Item = PDH_FMT_COUNTERVALUE_ITEM_W;
    constexpr DWORD format = PDH_FMT_DOUBLE | PDH_FMT_NOCAP100;
    if (counter == nullptr) return {};
    DWORD size = 0;
    DWORD count = 0;
    const PDH_STATUS sized = PdhGetFormattedCounterArrayW(counter, format, &size, &count, nullptr);
    if (sized != static_cast<PDH_STATUS>(PDH_MORE_DATA)) return {};
    // The names follow the items, in the same buffer.
    std::vector<Item> items(size / sizeof(Item) + 1);
    if (PdhGetFormattedCounterArrayW(counter, format, &size, &count, items.data()) != ERROR_SUCCESS)
      return {};
    std::vector<CounterInstance> instances;
    for (const Item& item : std::span(items.data(), count)) {
      const DWORD status = item.FmtValue.CStatus;
      if (status == PDH_CSTATUS_VALID_DATA || status == PDH_CSTATUS_NEW_DATA) {
        instances.push_back({narrowed(item.szName), item.FmtValue.doubleValue});
      }
    }
    return instances;
  }

  ProcessorGroups groups_ = active_groups();
  PDH_HQUERY query_ = nullptr;
  PDH_HCOUNTER performance_ = nullptr;
  PDH_HCOUNTER kelvin_ = nullptr;
  PDH_HCOUNTER passive_limit_ = nullptr;
};

}  // namespace

std::unique_ptr<SensorReader> open_sensors() { return std::make_unique<PdhSensors>(); }

}  // namespace zonetrace::cpu::platform
