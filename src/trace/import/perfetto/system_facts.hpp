#pragma once

#include <string_view>
#include <vector>

#include "trace/import/builder/builder.hpp"

// What a trace says of the machine that it was recorded on. Each function throws Damage.
namespace zonetrace::trace::perfetto {

void read_system_info(std::string_view message, Model& model, Builder& builder);
/// After the system's info, which tells whether clock limits can rank the cores.
void read_cpu_info(std::string_view message, const Model& model, Builder& builder);
void read_attributes(std::string_view message, Builder& builder);
std::vector<ListedTask> read_process_tree(std::string_view message, StringPool& strings);

}  // namespace zonetrace::trace::perfetto
