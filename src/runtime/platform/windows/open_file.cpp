#include "runtime/files/open_file.hpp"

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

namespace zonetrace::files {

// The system's msvcrt.dll does not know the "x" of fopen.
std::FILE* open_for_writing(const std::filesystem::path& path, OpenMode mode) {
  const int flags = _O_WRONLY | _O_CREAT | _O_BINARY | (mode == OpenMode::create_new ? _O_EXCL : _O_TRUNC);
  const int descriptor = _wopen(path.c_str(), flags, _S_IREAD | _S_IWRITE);
  return descriptor < 0 ? nullptr : _fdopen(descriptor, "wb");
}

std::FILE* open_unnamed(const std::filesystem::path&, std::filesystem::perms) { return nullptr; }

bool give_name(std::FILE*, const std::filesystem::path&) { return false; }

}  // namespace zonetrace::files
