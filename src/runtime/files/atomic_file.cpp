#include "runtime/files/atomic_file.hpp"

#include <cerrno>
#include <chrono>
#include <system_error>
#include <utility>

#include "runtime/files/open_file.hpp"

namespace zonetrace::files {

namespace fs = std::filesystem;

Result<std::unique_ptr<AtomicFile>> AtomicFile::create(const fs::path& path) {
  std::unique_ptr<AtomicFile> out(new AtomicFile);
  const std::u8string shown = path.u8string();
  out->shown_path_.assign(shown.begin(), shown.end());

  std::error_code ignored;
  const fs::file_status existing = fs::status(path, ignored);
  // Through a symbolic link, the file it names is replaced and the link stays.
  out->target_ = fs::exists(existing) ? fs::canonical(path, ignored) : path;
  if (fs::exists(existing) && (!fs::is_regular_file(existing) || out->target_.empty())) {
    out->file_ = open_for_writing(path, OpenMode::overwrite);
    if (out->file_ == nullptr) return out->failure(errno);
    return out;
  }

  for (auto suffix = std::chrono::steady_clock::now().time_since_epoch().count();; ++suffix) {
    fs::path candidate = out->target_.parent_path() / (".zonetrace-" + std::to_string(suffix));
    out->file_ = open_for_writing(candidate, OpenMode::create_new);
    if (out->file_ != nullptr) {
      out->temporary_ = std::move(candidate);
      break;
    }
    if (errno != EEXIST) return out->failure(errno);
  }
  if (fs::exists(existing)) fs::permissions(out->temporary_, existing.permissions(), ignored);
  return out;
}

AtomicFile::~AtomicFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

Result<void> AtomicFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) {
    return failure(errno);
  }
  return {};
}

Result<void> AtomicFile::commit() {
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

Result<void> write_whole_file(const fs::path& path, std::string_view bytes) {
  auto file = AtomicFile::create(path);
  if (!file) return file.error();
  if (auto written = (*file)->write(bytes); !written) return written;
  return (*file)->commit();
}

}  // namespace zonetrace::files
