#include "trace/import/trace_dat/kernel_symbols.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "trace/model/words.hpp"

namespace zonetrace::trace::trace_dat {

void KernelSymbols::index() {
  for (std::string_view rest = text_; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const std::uint64_t address = take_integer<std::uint64_t>(line, 16).value_or(0);
    const std::string_view type = take_word(line);
    const std::string_view name = take_word(line);
    // A kernel that hides its addresses lists zeros. Absolute symbols and ARM's `$x` name no code.
    if (address == 0 || name.empty() || type == "A" || type == "a" || name.starts_with('$')) continue;
    char* const start = text_.data() + (name.data() - text_.data());
    start[name.size()] = '\0';
    symbols_.push_back({address, start});
  }
  std::stable_sort(symbols_.begin(), symbols_.end(),
                   [](const Symbol& a, const Symbol& b) { return a.address < b.address; });
}

const KernelSymbols::Symbol* KernelSymbols::find(std::uint64_t address) {
  if (!std::exchange(indexed_, true)) index();
  const auto after = std::partition_point(symbols_.begin(), symbols_.end(),
                                          [&](const Symbol& symbol) { return symbol.address <= address; });
  // No function is this long, so the address lies in code that was not listed.
  constexpr std::uint64_t longest = 1 << 20;
  if (after == symbols_.begin() || address - std::prev(after)->address > longest) return nullptr;
  return &*std::prev(after);
}

std::string KernelSymbols::name_of(std::uint64_t address) {
  const Symbol* symbol = find(address);
  return symbol != nullptr ? symbol->name : fmt::format("{:#x}", address);
}

}  // namespace zonetrace::trace::trace_dat
