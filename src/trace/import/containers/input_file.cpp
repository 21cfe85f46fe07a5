#include "trace/import/containers/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "trace/model/failure.hpp"

namespace zonetrace::trace {
namespace {

constexpr const char* file_changed = "the file changed while it was in use; copy it, and open the copy";

template <class SystemCall>
auto checked(SystemCall call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) return result;
    if (errno != EINTR) throw Failure(std::generic_category().message(errno));
  }
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : descriptor_(checked([&] {
        return path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                           : open(path.c_str(), O_RDONLY | O_CLOEXEC);
      })) {
#ifdef F_SETPIPE_SZ
  // With the usual 64 KiB, the writer would wait while each window is parsed. It fails for all but pipes.
  fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
#endif
  struct stat status = {};
  // The files of tracefs call themselves regular and empty.
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return;
  const off_t start = lseek(descriptor_, 0, SEEK_CUR);
  if (start < 0 || start > status.st_size) return;
  start_ = static_cast<std::uint64_t>(start);
  size_ = static_cast<std::uint64_t>(status.st_size - start);
  ending_ = last_bytes();
}

InputFile::~InputFile() { close(descriptor_); }

void InputFile::read_at(std::uint64_t offset, char* to, std::size_t size) const {
  if (read_some_at(offset, to, size) != size) throw Failure(file_changed);
}

std::string InputFile::last_bytes() const {
  std::string bytes(std::min<std::uint64_t>(*size_, 512), '\0');
  bytes.resize(read_some_at(*size_ - bytes.size(), bytes.data(), bytes.size()));
  return bytes;
}

void InputFile::check_unchanged() const {
  if (size_ && last_bytes() != ending_) throw Failure(file_changed);
}

std::size_t InputFile::read_some_at(std::uint64_t offset, char* to, std::size_t size) const {
  std::size_t filled = 0;
  while (filled < size) {
    const auto at = static_cast<off_t>(start_ + offset + filled);
    const auto got = checked([&] { return pread(descriptor_, to + filled, size - filled, at); });
    if (got == 0) break;
    filled += static_cast<std::size_t>(got);
  }
  return filled;
}

std::size_t InputFile::read_next(char* to, std::size_t size) {
  const auto got = static_cast<std::size_t>(checked([&] { return read(descriptor_, to, size); }));
  if (got == 0) check_unchanged();
  position_ += got;
  return got;
}

}  // namespace zonetrace::trace
