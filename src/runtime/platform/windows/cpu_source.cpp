#include <array>

#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/source/process_files.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/platform/windows/cpu_calls.hpp"

namespace zonetrace::cpu::platform {
namespace {

/// Asks for the length, then for the data; and again if a CPU was added between the two.
template <class Call>
std::optional<std::string> sized_answer(Call call) {
  std::string bytes;
  DWORD size = 0;
  while (!call(size == 0 ? nullptr : bytes.data(), size)) {
    if (GetLastError() != ERROR_INSUFFICIENT_BUFFER || size <= bytes.size()) return std::nullopt;
    bytes.resize(size);
  }
  bytes.resize(size);
  return bytes;
}

std::optional<std::string> ask_logical_processors() {
  return sized_answer([](char* bytes, DWORD& size) {
    return GetLogicalProcessorInformationEx(
        RelationAll, reinterpret_cast<SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX*>(bytes), &size);
  });
}

std::optional<std::string> ask_cpu_sets() {
  using Call = BOOL WINAPI(void*, ULONG, ULONG*, HANDLE, ULONG);
  const auto call = find_function<Call>(L"kernel32.dll", "GetSystemCpuSetInformation");
  if (call == nullptr) return std::nullopt;
  return sized_answer(
      [call](char* bytes, DWORD& size) { return call(bytes, size, &size, GetCurrentProcess(), 0); });
}

std::string ask_processor_features() {
  constexpr int numbers_in_use = 128;
  CpuList present;
  for (int number = 0; number < numbers_in_use; ++number) {
    if (IsProcessorFeaturePresent(number)) present.push_back(number);
  }
  return format_cpu_list(present);
}

template <class Value>
bool read_processor_key(int cpu, const wchar_t* name, DWORD type, Value& value) {
  const std::wstring key = L"HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\" + std::to_wstring(cpu);
  DWORD size = sizeof value;
  return RegGetValueW(HKEY_LOCAL_MACHINE, key.c_str(), name, type, nullptr, &value, &size) == ERROR_SUCCESS;
}

std::optional<std::string> make_windows_file(std::string_view path) {
  const auto number = parse_cpu_number(path.substr(path.rfind('/') + 1));
  if (path == windows_file::logical_processors) return ask_logical_processors();
  if (path == windows_file::cpu_sets) return ask_cpu_sets();
  if (path == windows_file::processor_features) return ask_processor_features();
  if (path.starts_with(windows_file::power_of_group) && number) return power_of_group(*number);
  if (path == windows_file::processor_name) {
    std::array<wchar_t, 256> name{};
    if (read_processor_key(0, L"ProcessorNameString", RRF_RT_REG_SZ, name)) return narrowed(name.data());
  }
  if (path.starts_with(process_file::midr_on) && number) {
    std::uint64_t midr = 0;
    if (read_processor_key(*number, L"CP 4000", RRF_RT_REG_QWORD, midr)) return format_hex(midr, 8);
  }
  return make_process_file(path);
}

class WindowsSource final : public Source {
 public:
  FileContent read(const std::string& path) override {
    made_ = make_windows_file(path);
    return made_ ? FileContent{*made_} : FileContent{.error = ENOENT};
  }

  std::vector<std::string> list(const std::string& /*folder*/) override { return {}; }

 private:
  std::optional<std::string> made_;
};

}  // namespace

std::unique_ptr<Source> live_source() { return std::make_unique<WindowsSource>(); }

}  // namespace zonetrace::cpu::platform
