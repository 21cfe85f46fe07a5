#include <fcntl.h>
#include <unistd.h>

#include "runtime/files/open_file.hpp"

namespace zonetrace::files {

std::FILE* open_unnamed(const std::filesystem::path& folder, std::filesystem::perms permissions) {
  const int descriptor =
      open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, static_cast<mode_t>(permissions));
  return descriptor < 0 ? nullptr : fdopen(descriptor, "w+b");
}

bool give_name(std::FILE* unnamed, const std::filesystem::path& path) {
  const std::string link = "/proc/self/fd/" + std::to_string(fileno(unnamed));
  return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

}  // namespace zonetrace::files
