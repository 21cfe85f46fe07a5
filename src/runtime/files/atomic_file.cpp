#include "runtime/files/atomic_file.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>

#include "runtime/files/open_file.hpp"
#include "runtime/files/output_checks.hpp"

namespace zonetrace::files {
namespace {

namespace fs = std::filesystem;

/// Each function gives false, with errno set, on failure.
class AtomicFile {
 public:
  ~AtomicFile() {
    file_.reset();
    if (std::error_code ignored; !temporary_.empty()) fs::remove(temporary_, ignored);
  }

  bool open(const fs::path& path) {
    std::error_code ignored;
    const fs::file_status existing = fs::status(path, ignored);
    // Through a symbolic link, the file it names is replaced and the link stays.
    target_ = fs::exists(existing) ? fs::canonical(path, ignored) : path;
    if (fs::exists(existing) && (!fs::is_regular_file(existing) || target_.empty())) {
      file_.reset(open_for_writing(path, OpenMode::overwrite));
      return file_ != nullptr;
    }
    if (fs::exists(existing)) permissions_ = existing.permissions();
    file_.reset(open_unnamed(target_.parent_path() / ".", permissions_.value_or(fs::perms{0666})));
    is_unnamed_ = file_ != nullptr;
    return is_unnamed_ || open_temporary();
  }

  bool write(std::string_view bytes) {
    return bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size();
  }

  bool commit() {
    if ((is_unnamed_ && !name_temporary()) || std::fclose(file_.release()) != 0) return false;
    std::error_code error;
    if (!temporary_.empty()) fs::rename(temporary_, target_, error);
    if (!error) temporary_.clear();
    errno = error.default_error_condition().value();
    return !error;
  }

 private:
  /// Offers `make` names beside the target, until it takes one or fails for another reason than EEXIST.
  bool make_temporary(const std::function<bool(const fs::path&)>& make) {
    for (auto suffix = std::chrono::steady_clock::now().time_since_epoch().count();; ++suffix) {
      fs::path candidate = target_.parent_path() / (".zonetrace-" + std::to_string(suffix));
      if (make(candidate)) {
        temporary_ = std::move(candidate);
        if (std::error_code ignored; permissions_) fs::permissions(temporary_, *permissions_, ignored);
        return true;
      }
      if (errno != EEXIST) return false;
    }
  }

  bool open_temporary() {
    return make_temporary([this](const fs::path& path) {
      file_.reset(open_for_writing(path, OpenMode::create_new));
      return file_ != nullptr;
    });
  }

  bool name_temporary() {
    if (std::fflush(file_.get()) != 0) return false;
    if (make_temporary([this](const fs::path& path) { return give_name(file_.get(), path); })) return true;

    // Android forbids links, and a bare chroot has no /proc to link from.
    const auto source = std::move(file_);
    if (std::fseek(source.get(), 0, SEEK_SET) != 0 || !open_temporary()) return false;
    for (std::array<char, 4096> block{}; std::feof(source.get()) == 0;) {
      const std::size_t size = std::fread(block.data(), 1, block.size(), source.get());
      if (std::ferror(source.get()) != 0 || !write({block.data(), size})) return false;
    }
    return true;
  }

  fs::path target_;
  fs::path temporary_;
  /// Of the file that is replaced.
  std::optional<fs::perms> permissions_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  bool is_unnamed_ = false;
};

}  // namespace

Result<void> write_in_pieces(const fs::path& path, const std::function<Result<void>(const Sink&)>& produce) {
  if (auto spared = spare_read_only(path); !spared) return spared;
  const std::string name = utf8_name(path);
  const auto result_of = [&](bool done) -> Result<void> {
    if (done) return {};
    const std::string reason = std::generic_category().message(errno);
    return Error{"cannot write " + name + ": " + reason};
  };
  AtomicFile file;
  if (auto opened = result_of(file.open(path)); !opened) return opened;
  const Result<void> written = produce([&](std::string_view piece) { return result_of(file.write(piece)); });
  return written ? result_of(file.commit()) : written;
}

Result<void> write_whole_file(const fs::path& path, std::string_view bytes) {
  return write_in_pieces(path, [&](const Sink& sink) { return sink(bytes); });
}

}  // namespace zonetrace::files
