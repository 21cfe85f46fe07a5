#include "runtime/files/open_file.hpp"

namespace zonetrace::files {

std::FILE* open_for_writing(const std::filesystem::path& path, OpenMode mode) {
  return std::fopen(path.c_str(), mode == OpenMode::create_new ? "wbxe" : "wbe");
}

}  // namespace zonetrace::files
