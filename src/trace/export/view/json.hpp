#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "zonetrace/table.hpp"

// The JSON that a page's script reads.
namespace zonetrace::trace::page {

std::string json_of_text(std::string_view words);
std::string json_of_texts(const std::vector<std::string>& texts);
/// The values are JSON already.
std::string json_object(const std::vector<std::pair<std::string, std::string>>& members);

/// By column, without those that are all NULL. Times count from `origin`, as a JavaScript number cannot hold
/// every timestamp.
std::string json_of_table(const Table& table, std::int64_t origin = 0);

}  // namespace zonetrace::trace::page
