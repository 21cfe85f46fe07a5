#include "fuzz/target.hpp"
#include "fuzz/uses.hpp"
#include "trace/import/profile/load_profile.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::fuzz {
namespace {

void read_profile(std::string_view input) {
  const auto profile = trace::without_throwing<trace::LoadedProfile>([&] {
    if (trace::is_saved_profile(input)) return trace::read_saved_profile(std::string(input));
    if (trace::is_folded_stacks(input, true)) return trace::read_folded_stacks(input);
    throw trace::Failure("no profile");
  });
  if (profile) use_profile(*profile, input);
}

const Registration saved_and_folded("profiles", {read_profile});

}  // namespace
}  // namespace zonetrace::fuzz
