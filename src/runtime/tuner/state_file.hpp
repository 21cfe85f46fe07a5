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

std::string write_states(const std::vector<State>& states);
/// An error of the kind bad_argument is for a newer version, which must not be overwritten.
Result<std::vector<State>> read_states(std::string_view json);

Result<std::string> read_state_file(const std::filesystem::path& file);
/// Replaces the entry of that name and device, or adds it.
Result<void> save_state(const std::filesystem::path& file, State state);

/// The entry that suits `own`, with its points renumbered for it; or why there is none.
Result<State> find_state(std::vector<State> states, const State& own);

}  // namespace zonetrace::tuning
