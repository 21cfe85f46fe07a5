#include <algorithm>
#include <array>

#include "runtime/cpu/activity/windows.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/platform/windows/cpu_calls.hpp"

// These need windows.h before them.
#include <pdh.h>
#include <pdhmsg.h>
#include <tlhelp32.h>

namespace zonetrace::cpu::platform {
namespace {

class NtTimesReader final : public TimesReader {
 public:
  NtTimesReader() { GetSystemInfo(&system_); }

  std::chrono::nanoseconds tick() const override { return longest_clock_tick; }

  Result<void> read(SystemTimes& times) override {
    if (query_ == nullptr) return Error{"ntdll.dll has no NtQuerySystemInformation"};
    begin_windows_times(groups_.cpu_count(), times);
    ULONG size = 0;
    for (USHORT group = 0; group < groups_.count(); ++group) {
      // Windows wants a whole number of entries.
      const auto room = static_cast<ULONG>(groups_.size_of(group) * processor_performance_size);
      const LONG status =
          groups_.count() > 1 && query_group_ != nullptr
              ? query_group_(processor_performance, &group, sizeof group, buffer_.data(), room, &size)
              : query_(processor_performance, buffer_.data(), room, &size);
      if (status < 0)
        return Error{"NtQuerySystemInformation failed with status " +
                     format_hex(static_cast<ULONG>(status), 8)};
      decode_processor_performance({buffer_.data(), std::min(size, room)}, groups_.first_of(group), times);
    }
    if (query_(system_performance, buffer_.data(), system_performance_room, &size) < 0) size = 0;
    decode_system_performance({buffer_.data(), std::min(size, system_performance_room)}, system_.dwPageSize,
                              times);
    return {};
  }

 private:
  using Query = LONG NTAPI(ULONG, void*, ULONG, ULONG*);
  using GroupQuery = LONG NTAPI(ULONG, void*, ULONG, void*, ULONG, ULONG*);

  static constexpr ULONG system_performance = 2;
  static constexpr ULONG processor_performance = 8;
  /// The record has grown from 312 to 376 bytes so far.
  static constexpr ULONG system_performance_room = 1024;

  Query* query_ = find_function<Query>(L"ntdll.dll", "NtQuerySystemInformation");
  GroupQuery* query_group_ = find_function<GroupQuery>(L"ntdll.dll", "NtQuerySystemInformationEx");
  ProcessorGroups groups_ = active_groups();
  SYSTEM_INFO system_{};
  alignas(std::int64_t) std::array<char, cpus_in_full_group * processor_performance_size> buffer_{};
};

class PdhSensors {
 public:
  PdhSensors() {
    PDH_HQUERY query = nullptr;
    if (PdhOpenQueryW(nullptr, 0, &query) != ERROR_SUCCESS) return;
    query_.reset(query, PdhCloseQuery);
    performance_ = add(L"\\Processor Information(*)\\% Processor Performance");
    kelvin_ = add(L"\\Thermal Zone Information(*)\\Temperature");
    passive_limit_ = add(L"\\Thermal Zone Information(*)\\% Passive Limit");
    // The clock is a mean between two collections.
    PdhCollectQueryData(query);
  }

  SensorSample operator()() const {
    WindowsSensorValues values;
    for (int group = 0; group < groups_.count(); ++group) {
      const std::string bytes = power_of_group(group).value_or("");
      for (int i = 0; i < groups_.size_of(group); ++i)
        values.power.push_back(decode_processor_power(bytes, i));
    }
    if (query_ != nullptr && PdhCollectQueryData(query_.get()) == ERROR_SUCCESS) {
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
    return PdhAddEnglishCounterW(query_.get(), path, 0, &counter) == ERROR_SUCCESS ? counter : nullptr;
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
  std::shared_ptr<void> query_;
  PDH_HCOUNTER performance_ = nullptr;
  PDH_HCOUNTER kelvin_ = nullptr;
  PDH_HCOUNTER passive_limit_ = nullptr;
};

/// `get_times` is GetProcessTimes or GetThreadTimes.
template <class GetTimes>
std::optional<TaskTimes> times_of(GetTimes get_times, HANDLE task, DWORD id) {
  FILETIME created{}, exited{}, kernel{}, user{};
  if (!get_times(task, &created, &exited, &kernel, &user)) return std::nullopt;
  return TaskTimes{.id = id,
                   .started = win32::count_of(created),
                   .user = std::chrono::nanoseconds(win32::count_of(user) * 100),
                   .kernel = std::chrono::nanoseconds(win32::count_of(kernel) * 100)};
}

std::string image_name_of(HANDLE process) {
  std::array<wchar_t, 1024> path{};
  auto size = static_cast<DWORD>(path.size());
  if (!QueryFullProcessImageNameW(process, 0, path.data(), &size)) return "";
  const std::wstring_view whole(path.data(), size);
  return narrowed(whole.substr(whole.rfind(L'\\') + 1));
}

std::vector<TaskTimes> threads_of(DWORD pid) {
  const HANDLE raw = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  if (raw == INVALID_HANDLE_VALUE) return {};
  const win32::Handle snapshot(raw);
  std::vector<TaskTimes> threads;
  THREADENTRY32 entry{};
  entry.dwSize = sizeof entry;
  for (BOOL more = Thread32First(raw, &entry); more; more = Thread32Next(raw, &entry)) {
    if (entry.th32OwnerProcessID != pid) continue;
    const win32::Handle thread(OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, entry.th32ThreadID));
    auto times = thread ? times_of(GetThreadTimes, thread.get(), entry.th32ThreadID) : std::nullopt;
    if (!times) continue;
    times->name = win32::description_of(thread.get());
    threads.push_back(*std::move(times));
  }
  return threads;
}

}  // namespace

Result<std::unique_ptr<TimesReader>> open_times() { return {std::make_unique<NtTimesReader>()}; }

SensorReader open_sensors() { return PdhSensors(); }

ProcessReader open_process(std::optional<std::int64_t> pid) {
  const auto id = static_cast<DWORD>(pid.value_or(GetCurrentProcessId()));
  const std::shared_ptr<void> handle =
      win32::Handle(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, id));
  return [id, handle, name = handle ? image_name_of(handle.get()) : ""]() -> Result<ProcessTimes> {
    if (!handle || WaitForSingleObject(handle.get(), 0) == WAIT_OBJECT_0) return process_is_gone(id);
    ProcessTimes times{.tick = longest_clock_tick, .threads = threads_of(id)};
    auto process = times_of(GetProcessTimes, handle.get(), id);
    if (!process) return call_failed("GetProcessTimes");
    times.process = *std::move(process);
    times.process.name = name;
    if (times.threads.empty()) times.gaps.push_back({"threads", "Windows lets this user open none of them"});
    return times;
  };
}

}  // namespace zonetrace::cpu::platform
