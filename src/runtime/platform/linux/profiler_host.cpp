#include <link.h>
#include <sys/auxv.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <span>

#include "runtime/profiler/system.hpp"

// Symbols are no way for modules to find each other: they may be hidden, loaded with RTLD_LOCAL or,
// on Android, in another namespace. So each module has an ELF note that leads to this variable.
// patchelf moves notes, as for a wheel or an AppImage, so the note tells the way from the ELF header.
extern "C" {
struct zt_published_state {
  std::uint32_t layout;
  void* state;
  /// Proves that the note led to the right place.
  const zt_published_state* self;
};
[[gnu::visibility("hidden"), gnu::used]] zt_published_state zonetrace_published_state = {};
}

asm(R"(
  .pushsection .note.zonetrace, "a", %note
  .balign 4
  .long 10, 8, 1
  .asciz "zonetrace"
  .balign 4
  .hidden __ehdr_start
1:
  .long zonetrace_published_state - 1b
  .long __ehdr_start - 1b
  .popsection
)");

namespace zonetrace::zones::os {
namespace {

constexpr char note_name[] = "zonetrace";

/// Of a module's variable, from its ELF header.
std::optional<std::size_t> offset_in(const char* notes, std::size_t size) {
  // Not the segment's alignment: mold puts all notes in one. Those that are aligned to 8 need no padding.
  const auto aligned = [](std::size_t at) { return (at + 3) / 4 * 4; };
  for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
    ElfW(Nhdr) header;
    std::memcpy(&header, notes + at, sizeof header);
    const std::size_t name = at + sizeof header;
    const std::size_t content = aligned(name + header.n_namesz);
    at = aligned(content + header.n_descsz);
    if (at > size) break;
    if (header.n_namesz == sizeof note_name && std::memcmp(notes + name, note_name, sizeof note_name) == 0) {
      std::uint32_t distances[2] = {};
      if (header.n_descsz != sizeof distances) break;
      std::memcpy(distances, notes + content, sizeof distances);
      return distances[0] - distances[1];
    }
  }
  return std::nullopt;
}

/// Null if nothing is published there, as in a program of fixed addresses whose header was moved too.
const zt_published_state* published_at(const dl_phdr_info& module, std::size_t offset) {
  ElfW(Addr) address = 0;
  for (const ElfW(Phdr) & segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    if (segment.p_offset == 0 && address == 0) address = segment.p_vaddr + offset;
    const bool holds_it = address >= segment.p_vaddr &&
                          address + sizeof(zt_published_state) <= segment.p_vaddr + segment.p_memsz;
    if (!holds_it || (segment.p_flags & PF_W) == 0) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    const auto* found = reinterpret_cast<const zt_published_state*>(module.dlpi_addr + address);
    return found->self == found ? found : nullptr;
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
    const auto offset = offset_in(notes, segment.p_memsz);
    const zt_published_state* found = offset ? published_at(*module, *offset) : nullptr;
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
  zt_published_state wanted{layout, nullptr, nullptr};
  dl_iterate_phdr(search_module, &wanted);
  return wanted.state;
}

void publish(std::uint32_t layout, void* state) {
  zonetrace_published_state = {layout, state, &zonetrace_published_state};
}

}  // namespace zonetrace::zones::os
