// libFuzzer's entry points, for the target that ZONETRACE_FUZZ_TARGET names.

#include <cstdint>
#include <cstdlib>

#include "fuzz/target.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

using namespace zonetrace::fuzz;

const Target& chosen_target() {
  static const Target& target = []() -> const Target& {
    const char* name = std::getenv("ZONETRACE_FUZZ_TARGET");
    const auto found = targets().find(name != nullptr ? name : "");
    require(found != targets().end(), "ZONETRACE_FUZZ_TARGET names a target");
    return found->second;
  }();
  return target;
}

void mutate_blindly(std::string& bytes) {
  const std::size_t size = bytes.size();
  bytes.resize(size + 64);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, bytes.size()));
}

/// libFuzzer keeps the length of a number in text, and so seldom reaches the ends of its range.
bool put_extreme_number(std::string& input, std::minstd_rand& random) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t inside = input.find_first_of(digits, random() % (input.size() + 1));
  if (inside == std::string::npos) return false;
  const std::size_t start = input.find_last_not_of(digits, inside) + 1;
  constexpr unsigned bits[] = {1, 13, 15, 16, 31, 32, 53, 61, 62, 63, 63, 64};
  constexpr std::uint64_t units[] = {1, 1, 1000, 1'000'000'000};
  const std::uint64_t largest = UINT64_MAX >> (64 - bits[random() % std::size(bits)]);
  const std::uint64_t number = largest / units[random() % std::size(units)] + random() % 3 - 1;
  input.replace(start, input.find_first_not_of(digits, inside) - start,
                (random() % 8 == 0 ? "-" : "") + std::to_string(number));
  return true;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target().run({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  std::string input(reinterpret_cast<const char*>(data), size);
  std::minstd_rand random(seed);
  if (chosen_target().mutate != nullptr) {
    chosen_target().mutate(input, random, mutate_blindly);
  } else if (random() % 6 != 0 || !put_extreme_number(input, random)) {
    return LLVMFuzzerMutate(data, size, room);
  }
  return input.copy(reinterpret_cast<char*>(data), room);
}
