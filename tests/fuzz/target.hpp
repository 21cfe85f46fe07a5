#pragma once

#include <cstddef>
#include <map>
#include <random>
#include <string>
#include <string_view>

namespace zonetrace::fuzz {

/// libFuzzer's own way of changing bytes.
using Mutator = void (*)(std::string& bytes);

/// Gives any bytes to one parser. A refusal is fine; a crash, a hang or a broken promise is a finding.
struct Target {
  void (*run)(std::string_view input);
  /// For a format whose checksums would stop blind changes.
  void (*mutate)(std::string& input, std::minstd_rand& random, Mutator blindly) = nullptr;
};

/// By the names of their folders in inputs/.
inline std::map<std::string, Target>& targets() {
  static std::map<std::string, Target> all;
  return all;
}

struct Registration {
  Registration(const char* name, Target target) { targets().emplace(name, target); }
};

/// A replay makes every costly check of each input. A fuzzer gains more from trying more inputs.
inline bool is_replay = false;

/// True in a replay, and otherwise for one input in `period`; always the same for the same input.
bool is_turn_of(std::string_view check, std::size_t period, std::string_view input);

/// Aborts unless the promise holds, so that the fuzzer keeps the input.
void require(bool holds, std::string_view promise, std::string_view detail = {});
void require_same(std::string_view a, std::string_view b, std::string_view promise);

/// Takes apart an input in which each file starts with a line "== path". Before the first is the file "".
std::map<std::string, std::string> files_in(std::string_view input);

}  // namespace zonetrace::fuzz
