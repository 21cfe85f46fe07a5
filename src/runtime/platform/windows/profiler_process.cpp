#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "runtime/platform/windows/win32.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {
namespace {

DWORD slot_index = TLS_OUT_OF_INDEXES;
void (*slot_destructor)(void*) = nullptr;

// MinGW's thread_local destructors see freed memory, and a callback of fiber-local storage would
// also run when a fiber is deleted. The loader's own callback has neither fault.
void NTAPI on_thread_event(void* /*module*/, DWORD reason, void* /*reserved*/) {
  if (reason != DLL_THREAD_DETACH || slot_destructor == nullptr) return;
  if (void* value = TlsGetValue(slot_index)) {
    TlsSetValue(slot_index, nullptr);
    slot_destructor(value);
  }
}

std::wstring published_name(std::uint32_t layout) {
  return L"Local\\zonetrace-" + std::to_wstring(GetCurrentProcessId()) + L"-" + std::to_wstring(layout);
}

}  // namespace

// "XLY" sorts after the C runtime's callbacks, so zones in thread_local destructors come first.
#ifdef _MSC_VER
#pragma comment(linker, "/INCLUDE:_tls_used")
#pragma comment(linker, "/INCLUDE:zonetrace_thread_callback")
#pragma section(".CRT$XLY", read)
extern "C" __declspec(allocate(".CRT$XLY")) const PIMAGE_TLS_CALLBACK zonetrace_thread_callback =
    on_thread_event;
#else
[[gnu::section(".CRT$XLY"), gnu::used]] const PIMAGE_TLS_CALLBACK zonetrace_thread_callback = on_thread_event;
#endif

std::int64_t process_id() { return GetCurrentProcessId(); }

/// Windows does not say. The CPU's own claim to an invariant counter has to do.
bool trusts_cycle_counter() { return true; }

std::filesystem::path path_from_environment(const char* variable) {
  const wchar_t* value = _wgetenv(std::wstring(variable, variable + std::strlen(variable)).c_str());
  return value != nullptr ? value : L"";
}

KeepLastError::KeepLastError() : system_error_(GetLastError()) { errno_ = errno; }

KeepLastError::~KeepLastError() {
  errno = errno_;
  SetLastError(system_error_);
}

std::optional<ThreadSlot> make_thread_slot(void (*at_thread_end)(void*)) {
  slot_index = TlsAlloc();
  if (slot_index == TLS_OUT_OF_INDEXES) return std::nullopt;
  slot_destructor = at_thread_end;
  return slot_index;
}

void* thread_value(ThreadSlot slot) {
  const DWORD error = GetLastError();
  void* value = TlsGetValue(static_cast<DWORD>(slot));
  SetLastError(error);
  return value;
}

void set_thread_value(ThreadSlot slot, void* value) { TlsSetValue(static_cast<DWORD>(slot), value); }

void on_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {}

// An exported symbol would switch off MinGW's export of everything else in the user's DLL.
// So the address lies in a small named mapping, which ends with the process.
void* find_published(std::uint32_t layout) {
  HANDLE mapping = OpenFileMappingW(FILE_MAP_READ, FALSE, published_name(layout).c_str());
  if (mapping == nullptr) return nullptr;
  void* state = nullptr;
  if (const void* view = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, sizeof state)) {
    std::memcpy(&state, view, sizeof state);
    UnmapViewOfFile(view);
  }
  CloseHandle(mapping);
  return state;
}

void publish(std::uint32_t layout, void* state) {
  HANDLE mapping = CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, sizeof state,
                                      published_name(layout).c_str());
  if (void* view =
          mapping != nullptr ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, sizeof state) : nullptr) {
    std::memcpy(view, &state, sizeof state);
    UnmapViewOfFile(view);
  }
}

void keep_module_loaded() {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(&slot_index), &module);
}

}  // namespace zonetrace::zones::os
