#include <algorithm>
#include <set>

#include "runtime/cpu/source/tar.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/text/escape.hpp"

namespace zonetrace::cpu {
namespace {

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

}  // namespace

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

}  // namespace zonetrace::cpu
