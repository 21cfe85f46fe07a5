#include <algorithm>
#include <array>

#include "runtime/cpu/activity/windows.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/platform/windows/cpu_calls.hpp"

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

}  // namespace

Result<std::unique_ptr<TimesReader>> open_times() { return {std::make_unique<NtTimesReader>()}; }

}  // namespace zonetrace::cpu::platform
