#include <link.h>
#include <sys/auxv.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "runtime/profiler/system.hpp"

// Symbols are no way for modules to find each other: they may be hidden, loaded with RTLD_LOCAL or,
// on Android, in another namespace. So each module has an ELF note that leads to this variable.
extern "C" {
struct zt_published_state {
  std::uint32_t layout;
  void* state;
};
[[gnu::visibility("hidden"), gnu::used]] zt_published_state zonetrace_published_state = {};
}

asm(R"(
  .pushsection .note.zonetrace, "a", %note
  .balign 4
  .long 10, 4, 1
  .asciz "zonetrace"
  .balign 4
  .long zonetrace_published_state - .
  .popsection
)");

namespace zonetrace::zones::os {
namespace {

constexpr char note_name[] = "zonetrace";

const zt_published_state* published_in(const char* notes, std::size_t size, std::size_t alignment) {
  const auto aligned = [&](std::size_t at) { return (at + alignment - 1) / alignment * alignment; };
  for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
    ElfW(Nhdr) header;
    std::memcpy(&header, notes + at, sizeof header);
    const std::size_t name = at + sizeof header;
    const std::size_t content = aligned(name + header.n_namesz);
    at = aligned(content + header.n_descsz);
    if (at > size) break;
    if (header.n_namesz == sizeof note_name && std::memcmp(notes + name, note_name, sizeof note_name) == 0) {
      std::int32_t distance = 0;
      std::memcpy(&distance, notes + content, sizeof distance);
      return reinterpret_cast<const zt_published_state*>(notes + content + distance);
    }
  }
  return nullptr;
}

int search_module(dl_phdr_info* module, std::size_t /*size*/, void* argument) {
  auto& wanted = *static_cast<zt_published_state*>(argument);
  for (std::size_t i = 0; i < module->dlpi_phnum; ++i) {
    const ElfW(Phdr)& segment = module->dlpi_phdr[i];
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    const auto* notes = reinterpret_cast<const char*>(module->dlpi_addr + segment.p_vaddr);
    const zt_published_state* found = published_in(notes, segment.p_memsz, segment.p_align == 8 ? 8 : 4);
    if (found != nullptr && found->state != nullptr && found->layout == wanted.layout) {
      wanted.state = found->state;
      return 1;
    }
  }
  return 0;
}

}  // namespace

bool trusts_cycle_counter() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  // These are what the kernel falls back to when it finds the counter unstable. An app may not read the file.
  return source != "hpet" && source != "acpi_pm" && source != "jiffies" && source != "refined-jiffies";
}

std::filesystem::path path_from_environment(const char* variable) {
  const char* value = getauxval(AT_SECURE) == 0 ? std::getenv(variable) : nullptr;
  return value != nullptr ? value : "";
}

void* find_published(std::uint32_t layout) {
  zt_published_state wanted{layout, nullptr};
  dl_iterate_phdr(search_module, &wanted);
  return wanted.state;
}

void publish(std::uint32_t layout, void* state) { zonetrace_published_state = {layout, state}; }

}  // namespace zonetrace::zones::os
