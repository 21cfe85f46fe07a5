#include "runtime/files/atomic_file.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <system_error>
#include <utility>

#include "runtime/files/open_file.hpp"
#include "runtime/files/output_checks.hpp"

namespace zonetrace::files {

namespace fs = std::filesystem;

Result<std::unique_ptr<AtomicFile>> AtomicFile::create(const fs::path& path) {
  if (auto spared = spare_read_only(path); !spared) return spared.error();
  std::unique_ptr<AtomicFile> out(new AtomicFile);
  out->shown_path_ = utf8_name(path);

  std::error_code ignored;
  const fs::file_status existing = fs::status(path, ignored);
  // Through a symbolic link, the file it names is replaced and the link stays.
  out->target_ = fs::exists(existing) ? fs::canonical(path, ignored) : path;
  if (fs::exists(existing) && (!fs::is_regular_file(existing) || out->target_.empty())) {
    out->file_ = open_for_writing(path, OpenMode::overwrite);
    if (out->file_ == nullptr) return out->failure(errno);
    return out;
  }

  if (fs::exists(existing)) out->permissions_ = existing.permissions();
  out->file_ = open_unnamed(out->target_.parent_path() / ".", out->permissions_.value_or(fs::perms{0666}));
  out->unnamed_ = out->file_ != nullptr;
  if (out->unnamed_) return out;
  if (auto opened = out->open_temporary(); !opened) return opened.error();
  return out;
}

AtomicFile::~AtomicFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

bool AtomicFile::make_temporary(const std::function<bool(const fs::path&)>& make) {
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

Result<void> AtomicFile::open_temporary() {
  const auto open = [this](const fs::path& path) {
    file_ = open_for_writing(path, OpenMode::create_new);
    return file_ != nullptr;
  };
  if (!make_temporary(open)) return failure(errno);
  return {};
}

Result<void> AtomicFile::name_temporary() {
  if (std::fflush(file_) != 0) return failure(errno);
  if (make_temporary([this](const fs::path& path) { return give_name(file_, path); })) return {};

  // Android forbids links, and a bare chroot has no /proc to link from.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> source(std::exchange(file_, nullptr), std::fclose);
  if (std::fseek(source.get(), 0, SEEK_SET) != 0) return failure(errno);
  Result<void> copied = open_temporary();
  for (std::array<char, 4096> block{}; copied && std::feof(source.get()) == 0;) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), source.get());
    if (std::ferror(source.get()) != 0) return failure(errno);
    copied = write({block.data(), size});
  }
  return copied;
}

Result<void> AtomicFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) {
    return failure(errno);
  }
  return {};
}

Result<void> AtomicFile::commit() {
  if (auto named = unnamed_ ? name_temporary() : Result<void>(); !named) return named;
  if (std::fclose(std::exchange(file_, nullptr)) != 0) return failure(errno);
  if (temporary_.empty()) return {};
  std::error_code error;
  fs::rename(temporary_, target_, error);
  if (error) return failure(error.default_error_condition().value());
  temporary_.clear();
  return {};
}

Error AtomicFile::failure(int code) const {
  return {"cannot write " + shown_path_ + ": " + std::generic_category().message(code)};
}

Result<void> write_in_pieces(const fs::path& path, const std::function<Result<void>(const Sink&)>& produce) {
  auto file = AtomicFile::create(path);
  if (!file) return file.error();
  const Result<void> written = produce([&](std::string_view piece) { return (*file)->write(piece); });
  return written ? (*file)->commit() : written;
}

Result<void> write_whole_file(const fs::path& path, std::string_view bytes) {
  return write_in_pieces(path, [&](const Sink& sink) { return sink(bytes); });
}

}  // namespace zonetrace::files
