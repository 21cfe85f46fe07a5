#include "trace/import/containers/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "trace/model/failure.hpp"

namespace zonetrace::trace {
namespace {

template <class SystemCall>
auto checked(SystemCall call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) return result;
    if (errno != EINTR) throw Failure(std::generic_category().message(errno));
  }
}

class FileStream final : public ByteStream {
 public:
  explicit FileStream(std::shared_ptr<InputFile> file) : file_(std::move(file)) {}
  std::size_t read(char* to, std::size_t size) override { return file_->read_next(to, size); }

 private:
  std::shared_ptr<InputFile> file_;
};

}  // namespace

InputFile::InputFile(const std::string& path)
    : descriptor_(checked([&] {
        return path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                           : open(path.c_str(), O_RDONLY | O_CLOEXEC);
      })) {
  struct stat status = {};
  // The files of tracefs call themselves regular and empty.
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return;
  const off_t start = lseek(descriptor_, 0, SEEK_CUR);
  if (start < 0 || start > status.st_size) return;
  start_ = static_cast<std::uint64_t>(start);
  size_ = static_cast<std::uint64_t>(status.st_size - start);
}

InputFile::~InputFile() { close(descriptor_); }

std::size_t InputFile::read_at(std::uint64_t offset, char* to, std::size_t size) const {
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
  position_ += got;
  return got;
}

Input stream_of(std::shared_ptr<InputFile> file) {
  return std::make_unique<PeekStream>(std::make_unique<FileStream>(std::move(file)));
}

}  // namespace zonetrace::trace
