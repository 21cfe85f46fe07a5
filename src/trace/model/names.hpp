#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace zonetrace::trace {

inline constexpr std::size_t kernel_name_size = 15;

/// True if `kept` is what the kernel kept of the longer name `full`: its head or, for an app, its tail.
bool is_cut_from(std::string_view kept, std::string_view full);

/// `name` without the ids that make each instance unique, so that instances can be grouped. A wait for
/// a lock is named by the lock, or by the place in the code that waited.
std::string_view base_name(std::string_view name, std::string& scratch);

}  // namespace zonetrace::trace
