#include "runtime/cpu/source/source.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <system_error>
#include <utility>

#include "runtime/cpu/words.hpp"
#include "runtime/files/open_file.hpp"

namespace zonetrace::cpu {
namespace {

namespace fs = std::filesystem;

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
    const int failure = files::read_whole(in, bytes_, file_size_limit);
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

}  // namespace

std::string MemorySource::resolve(const std::string& path) const {
  std::string place = root_ + path;
  // Links may run in a circle; Linux gives up after as many.
  int hops_left = links_.empty() ? 0 : 40;
  for (std::size_t end = 0; hops_left > 0 && end < place.size();) {
    end = std::min(place.find('/', end + 1), place.size());
    if (const auto link = links_.find(place.substr(0, end)); link != links_.end()) {
      place.replace(0, std::exchange(end, 0), link->second);
      --hops_left;
    }
  }
  return place;
}

FileContent MemorySource::read(const std::string& path) {
  const auto found = files_.find(resolve(path));
  if (found == files_.end()) return {.error = ENOENT};
  return {found->second};
}

std::vector<std::string> MemorySource::list(const std::string& folder) {
  const std::string prefix = resolve(folder.ends_with('/') ? folder : folder + "/");
  std::set<std::string> names;
  for (const FileMap* entries : {&files_, &links_}) {
    for (auto it = entries->lower_bound(prefix); it != entries->end() && it->first.starts_with(prefix);
         ++it) {
      std::string_view rest = std::string_view(it->first).substr(prefix.size());
      names.emplace(take_until(rest, '/'));
    }
  }
  return {names.begin(), names.end()};
}

Result<std::unique_ptr<Source>> open_root(const fs::path& root, Decompress decompress) {
  std::error_code ignored;
  if (fs::is_directory(root, ignored)) return {std::make_unique<FolderSource>(enter_wrapper(root))};
  std::ifstream in(root, std::ios::binary);
  return open_stream(in, files::utf8_name(root), decompress);
}

Result<std::unique_ptr<Source>> open_stream(std::istream& in, const std::string& name,
                                            Decompress decompress) {
  std::string bytes;
  const int error = files::read_whole(in, bytes, file_size_limit);
  const std::string failure = "cannot read " + name + ": ";
  if (error == EFBIG) return Error{failure + "it is over 64 MiB, which no CPU dump is"};
  if (error != 0) return Error{failure + std::generic_category().message(error)};
  auto source = open_packed(std::move(bytes), decompress);
  if (!source) return Error{failure + source.error().message};
  return source;
}

std::vector<std::string> list_folder(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator it(folder, error); !error && it != fs::directory_iterator();
       it.increment(error)) {
    names.push_back(files::utf8_name(it->path().filename()));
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
