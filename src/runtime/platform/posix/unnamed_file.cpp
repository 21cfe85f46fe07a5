#include "runtime/files/open_file.hpp"

namespace zonetrace::files {

std::FILE* open_unnamed(const std::filesystem::path&, std::filesystem::perms) { return nullptr; }

bool give_name(std::FILE*, const std::filesystem::path&) { return false; }

}  // namespace zonetrace::files
