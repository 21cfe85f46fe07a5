#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "trace/model/words.hpp"

namespace zonetrace::trace::trace_dat {

/// A copy of /proc/kallsyms, which is indexed when it is first needed.
class KernelSymbols {
 public:
  struct Symbol {
    std::uint64_t address;
    char* name;
  };

  explicit KernelSymbols(std::string kallsyms) : text_(std::move(kallsyms)) {}
  KernelSymbols(const KernelSymbols&) = delete;
  KernelSymbols& operator=(const KernelSymbols&) = delete;

  /// The symbol that this address lies in, or null.
  const KernelSymbols::Symbol* find(std::uint64_t address) {
    if (!std::exchange(indexed_, true)) index();
    const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
    // No function is this long, so the address lies in code that was not listed.
    constexpr std::uint64_t longest = 1 << 20;
    if (after == symbols_.begin() || address - std::prev(after)->address > longest) return nullptr;
    return &*std::prev(after);
  }

  /// That symbol's name, or the address in hex.
  std::string name_of(std::uint64_t address) {
    const Symbol* symbol = find(address);
    return symbol != nullptr ? symbol->name : fmt::format("{:#x}", address);
  }

 private:
  void index() {
    for (std::string_view rest = text_; !rest.empty();) {
      std::string_view line = take_until(rest, '\n');
      const std::uint64_t address = take_integer<std::uint64_t>(line, 16).value_or(0);
      const std::string_view type = take_word(line);
      const std::string_view name = take_word(line);
      // A kernel that hides its addresses lists zeros. Absolute symbols and ARM's `$x` name no code
      // (libtraceevent's event-parse.c, tep_parse_kallsyms).
      if (address == 0 || name.empty() || type == "A" || type == "a" || name.starts_with('$')) continue;
      char* const start = text_.data() + (name.data() - text_.data());
      start[name.size()] = '\0';
      symbols_.push_back({address, start});
    }
    std::ranges::stable_sort(symbols_, {}, &Symbol::address);
  }

  std::string text_;
  std::vector<Symbol> symbols_;
  bool indexed_ = false;
};

}  // namespace zonetrace::trace::trace_dat
