#pragma once

#include <string>
#include <vector>

#include "zonetrace/counters.hpp"

namespace zonetrace::cli::probe {

/// The counters that the lists of -e name, each once and spelt as `--list` does. A name that ends in *
/// stands for all that begin so. With no list, the usual ones, and the CPU's only `with_cpu`. Throws Error.
std::vector<std::string> choose_counters(const std::vector<std::string>& lists, bool with_cpu);

/// What the catalog says of each. A raw code or a class is in no catalog, so those are tried here.
std::vector<counters::Counter> describe_counters(const std::vector<std::string>& names,
                                                 const counters::Catalog& catalog);

bool is_of_cpu(const std::string& counter);

/// Puts a name for each class of cores after each of the CPU's. Empty if the cores are all alike.
std::vector<std::string> split_by_class(const std::vector<std::string>& counters);

}  // namespace zonetrace::cli::probe
