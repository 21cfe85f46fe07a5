#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/tuner/state.hpp"

// The format "zonetrace-tuner". A file holds an entry for each tuner and device.
namespace zonetrace::tuning {

constexpr std::size_t state_size_limit = 16 << 20;
constexpr const char* too_large = "it is larger than 16 MiB, which is the limit";

std::string write_states(const std::vector<State>& states);
/// An error of the kind bad_argument is for a newer version, which must not be overwritten.
Result<std::vector<State>> read_states(std::string_view json);

Result<std::string> read_state_file(const std::filesystem::path& file);

}  // namespace zonetrace::tuning
