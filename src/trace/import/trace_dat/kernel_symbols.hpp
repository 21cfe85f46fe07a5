#pragma once

#include <cstdint>
#include <string>
#include <vector>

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
  const Symbol* find(std::uint64_t address);
  /// That symbol's name, or the address in hex.
  std::string name_of(std::uint64_t address);

 private:
  void index();

  std::string text_;
  std::vector<Symbol> symbols_;
  bool indexed_ = false;
};

}  // namespace zonetrace::trace::trace_dat
