#include "runtime/cpu/source/source.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <system_error>

#include "runtime/cpu/source/tar.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/files/open_file.hpp"

namespace zonetrace::cpu {
namespace {

namespace fs = std::filesystem;

/// Gives an errno value. A stream that failed to open has just left its own.
int read_whole(std::istream& in, std::string& bytes) {
  bytes.clear();
  std::array<char, 4096> block{};
  while (in && bytes.size() <= file_size_limit) {
    in.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<std::size_t>(in.gcount()));
  }
  if (bytes.size() > file_size_limit) return EFBIG;
  if (in.eof()) return 0;
  return errno != 0 ? errno : EIO;
}

class FolderSource final : public Source {
 public:
  explicit FolderSource(fs::path root) : root_(std::move(root)) {}

  FileContent read(const std::string& path) override {
    // Some paths come from the files themselves: they stay under the root, and convert on Windows.
    const bool ascii = std::all_of(path.begin(), path.end(), [](char c) { return c >= ' ' && c <= '~'; });
    if (!ascii || path.starts_with('/') || contains(path, "..")) return {.error = ENOENT};
    std::error_code error;
    const fs::file_status status = fs::status(root_ / path, error);
    if (error) return {.error = error.default_error_condition().value()};
    // Opening a pipe would wait for ever.
    if (!fs::is_regular_file(status)) return {.error = fs::is_directory(status) ? EISDIR : EINVAL};
    std::ifstream in(root_ / path, std::ios::binary);
    const int failure = read_whole(in, bytes_);
    return {bytes_, failure};
  }

  std::vector<std::string> list(const std::string& folder) override { return list_folder(root_ / folder); }

 private:
  fs::path root_;
  std::string bytes_;
};

bool is_root_entry(std::string_view name) { return name == "proc" || name == "sys" || name == "zonetrace"; }

/// An unpacked archive has one folder around the root.
fs::path enter_wrapper(const fs::path& folder) {
  const std::vector<std::string> names = list_folder(folder);
  if (names.size() != 1 || is_root_entry(names[0])) return folder;
  return folder / files::utf8_path(names[0]);
}

FileMap without_wrapper(const FileMap& files) {
  const auto top_of = [](std::string_view path) { return path.substr(0, path.find('/')); };
  const bool wrapped = std::none_of(files.begin(), files.end(),
                                    [&](const auto& file) { return is_root_entry(top_of(file.first)); });
  FileMap inner;
  for (const auto& [path, bytes] : files) {
    std::string_view rest = path;
    if (wrapped) take_until(rest, '/');
    inner.emplace(rest, bytes);
  }
  return inner;
}

Result<FileMap> unpack(std::string bytes) {
  if (is_tar(bytes)) {
    auto files = read_tar(bytes);
    if (!files) return files;
    return without_wrapper(*files);
  }
  for (const std::string_view magic : {"\x1f\x8b", "PK\x03\x04", "\xfd\x37zXZ", "\x28\xb5\x2f\xfd", "BZh"}) {
    if (bytes.starts_with(magic)) return Error{"it is compressed; unpack it and name the folder"};
  }
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    return Error{"it is UTF-16, as PowerShell's > writes; save it as UTF-8"};
  }
  return FileMap{{"proc/cpuinfo", std::move(bytes)}};
}

}  // namespace

FileContent MemorySource::read(const std::string& path) {
  const auto found = files_.find(path);
  if (found == files_.end()) return {.error = ENOENT};
  return {found->second};
}

std::vector<std::string> MemorySource::list(const std::string& folder) {
  const std::string prefix = folder.ends_with('/') ? folder : folder + "/";
  std::vector<std::string> names;
  for (auto it = files_.lower_bound(prefix); it != files_.end() && it->first.starts_with(prefix); ++it) {
    std::string_view rest = std::string_view(it->first).substr(prefix.size());
    const std::string_view name = take_until(rest, '/');
    if (names.empty() || names.back() != name) names.emplace_back(name);
  }
  return names;
}

Result<std::unique_ptr<Source>> open_root(const fs::path& root) {
  std::error_code ignored;
  if (fs::is_directory(root, ignored)) return {std::make_unique<FolderSource>(enter_wrapper(root))};
  const std::string name = utf8_of(root);
  std::ifstream in(root, std::ios::binary);
  return open_stream(in, name);
}

Result<std::unique_ptr<Source>> open_stream(std::istream& in, const std::string& name) {
  std::string bytes;
  const int error = read_whole(in, bytes);
  const std::string failure = "cannot read " + name + ": ";
  if (error == EFBIG) return Error{failure + "it is over 64 MiB, which no CPU dump is"};
  if (error != 0) return Error{failure + std::generic_category().message(error)};
  auto files = unpack(std::move(bytes));
  if (!files) return Error{failure + files.error().message};
  return {std::make_unique<MemorySource>(*std::move(files))};
}

std::vector<std::string> list_folder(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator it(folder, error); !error && it != fs::directory_iterator();
       it.increment(error)) {
    names.push_back(utf8_of(it->path().filename()));
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string describe_failure(std::string_view path, int error) {
  const std::string shown = std::string("/").append(path);
  if (FileContent{.error = error}.missing()) return shown + " is missing";
  return shown + ": " + std::generic_category().message(error);
}

}  // namespace zonetrace::cpu
