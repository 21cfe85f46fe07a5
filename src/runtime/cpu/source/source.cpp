#include "runtime/cpu/source/source.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <system_error>
#include <utility>

#include "runtime/cpu/source/tar.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/files/open_file.hpp"
#include "runtime/text/escape.hpp"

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

/// An unpacked archive has one folder around the root.
fs::path enter_wrapper(const fs::path& folder) {
  const std::vector<std::string> names = list_folder(folder);
  if (names.size() != 1 || names[0] == "proc" || names[0] == "sys" || names[0] == "zonetrace") return folder;
  return folder / files::utf8_path(names[0]);
}

/// gzip, zip, xz, zstd, lz4 or bzip2.
bool is_compressed(std::string_view bytes) {
  constexpr std::string_view magics[] = {"\x1f\x8b",         "PK\x03\x04",       "\xfd\x37zXZ",
                                         "\x28\xb5\x2f\xfd", "\x04\x22\x4d\x18", "BZh"};
  return std::any_of(std::begin(magics), std::end(magics),
                     [&](std::string_view magic) { return bytes.starts_with(magic); });
}

/// PowerShell's > writes UTF-16. The kernel wrote ASCII.
std::string without_utf16(std::string bytes) {
  const bool big_endian = bytes.starts_with("\xfe\xff");
  if (!big_endian && !bytes.starts_with("\xff\xfe")) return bytes;
  std::string ascii;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    const char low = bytes[big_endian ? at + 1 : at], high = bytes[big_endian ? at : at + 1];
    ascii += high == 0 && (low & 0x80) == 0 ? low : '?';
  }
  return ascii;
}

/// A Mac's archivers put such a file beside each one, for its attributes.
bool is_apple_double(const std::string& path) { return path.starts_with("._") || contains(path, "/._"); }

/// The folders that hold a machine's files, each empty or with a last slash.
std::set<std::string> roots_among(const FileMap& files) {
  std::set<std::string> roots;
  for (const auto& [path, bytes] : files) {
    const std::string from_top = "/" + path;
    for (const char* mark : {"/proc/cpuinfo", "/sys/devices/system/cpu/", "/zonetrace/dump_version"}) {
      if (const std::size_t at = from_top.find(mark); at != std::string::npos)
        roots.insert(path.substr(0, at));
    }
  }
  return roots;
}

/// A file's bytes, however they are packed. An archive may have the root at any depth.
Result<std::unique_ptr<Source>> open_packed(std::string bytes, Decompress decompress) {
  constexpr int most_layers = 8;
  for (int layer = 0; layer <= most_layers; ++layer) {
    if (is_tar(bytes)) {
      auto tar = read_tar(bytes);
      if (!tar) return tar.error();
      std::erase_if(tar->files, [](const auto& file) { return is_apple_double(file.first); });
      const std::set<std::string> roots = roots_among(tar->files);
      if (roots.size() > 1) {
        return Error{text::printable("it holds " + std::to_string(roots.size()) + " machines, such as ./" +
                                     *roots.begin() + " and ./" + *roots.rbegin() +
                                     "; unpack it and name one")};
      }
      if (!roots.empty() || tar->files.size() != 1) {
        return {std::make_unique<MemorySource>(std::move(tar->files), std::move(tar->links),
                                               roots.empty() ? "" : *roots.begin())};
      }
      // One file was packed, as a dump is to attach it to a bug report.
      bytes = std::move(tar->files.begin()->second);
    } else if (is_compressed(bytes)) {
      if (decompress == nullptr)
        return Error{"it is compressed; unpack it, or read it with: zonetrace cpu --root"};
      auto inner = decompress(std::move(bytes));
      if (!inner) return inner.error();
      bytes = *std::move(inner);
    } else {
      return {std::make_unique<MemorySource>(FileMap{{"proc/cpuinfo", without_utf16(std::move(bytes))}})};
    }
  }
  return Error{"it is packed more than 8 times over, which is the limit"};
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
