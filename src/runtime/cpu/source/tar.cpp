#include "runtime/cpu/source/tar.hpp"

#include <charconv>
#include <cstdio>
#include <numeric>
#include <utility>

#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

constexpr std::size_t tar_block = 512;

struct TarField {
  std::size_t offset;
  std::size_t size;

  std::string_view in(std::string_view header) const {
    const std::string_view field = header.substr(offset, size);
    return field.substr(0, field.find('\0'));
  }
  void put(std::string& header, std::string_view text) const { header.replace(offset, text.size(), text); }
  void put_octal(std::string& header, std::size_t value) const {
    std::snprintf(&header[offset], size, "%0*lo", static_cast<int>(size - 1),
                  static_cast<unsigned long>(value));
  }
};

constexpr TarField tar_name{0, 100}, tar_mode{100, 8}, tar_owner{108, 8}, tar_group{116, 8},
    tar_size{124, 12}, tar_time{136, 12}, tar_checksum{148, 8}, tar_type{156, 1}, tar_link{157, 100},
    tar_magic{257, 6}, tar_version{263, 2}, tar_prefix{345, 155};

std::size_t whole_blocks(std::size_t size) { return (size + tar_block - 1) / tar_block * tar_block; }

std::optional<std::string> tar_header(std::string_view path, std::size_t size) {
  std::string header(tar_block, '\0');
  if (path.size() > tar_name.size) {
    const std::size_t slash = path.find('/', path.size() - tar_name.size - 1);
    if (slash > tar_prefix.size) return std::nullopt;
    tar_prefix.put(header, path.substr(0, slash));
    path.remove_prefix(slash + 1);
  }
  tar_name.put(header, path);
  tar_mode.put_octal(header, 0644);
  tar_owner.put_octal(header, 0);
  tar_group.put_octal(header, 0);
  tar_size.put_octal(header, size);
  // A fixed date makes equal machines give equal dumps; tar warns of the date 0.
  tar_time.put_octal(header, 1'000'000'000);
  tar_type.put(header, "0");
  tar_magic.put(header, "ustar");
  tar_version.put(header, "00");
  tar_checksum.put(header, "        ");
  const auto add = [](std::size_t sum, char c) { return sum + static_cast<unsigned char>(c); };
  tar_checksum.put_octal(header, std::accumulate(header.begin(), header.end(), std::size_t{0}, add));
  return header;
}

/// Without empty steps and ".", and with each ".." taken.
std::string plain_path(std::string_view path) {
  std::string plain;
  while (!path.empty()) {
    const std::string_view step = take_until(path, '/');
    if (step == "..") {
      plain.erase(plain.empty() ? 0 : plain.rfind('/'));
    } else if (!step.empty() && step != ".") {
      plain.append("/").append(step);
    }
  }
  return plain.erase(0, 1);
}

/// A pax header has lines of "LENGTH KEY=VALUE".
std::string_view pax_value(std::string_view records, std::string_view key) {
  while (!records.empty()) {
    std::string_view record = take_until(records, '\n');
    take_until(record, ' ');
    if (take_until(record, '=') == key) return record;
  }
  return {};
}

}  // namespace

bool is_tar(std::string_view bytes) {
  return bytes.size() >= tar_block && tar_magic.in(bytes).starts_with("ustar");
}

Result<Tar> read_tar(std::string_view bytes) {
  const Error damaged{"the archive is damaged or cut short"};
  Tar tar;
  std::string_view long_path, long_target;
  while (is_tar(bytes)) {
    const std::string_view header = bytes.substr(0, tar_block);
    bytes.remove_prefix(tar_block);
    const std::string_view digits = trim(tar_size.in(header));
    std::size_t size = 0;
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), size, 8);
    if (parsed.ec != std::errc() || size > bytes.size() || whole_blocks(size) > bytes.size()) return damaged;
    const std::string_view content = bytes.substr(0, size);
    bytes.remove_prefix(whole_blocks(size));

    const std::string_view type = tar_type.in(header);
    if (type == "L") long_path = trim(content);
    if (type == "K") long_target = trim(content);
    if (type == "x") {
      long_path = pax_value(content, "path");
      long_target = pax_value(content, "linkpath");
    }
    if (type == "L" || type == "K" || type == "x") continue;

    std::string_view target = std::exchange(long_target, {});
    if (target.empty()) target = tar_link.in(header);
    std::string path(std::exchange(long_path, {}));
    if (path.empty()) {
      // GNU tar, whose magic ends in a space, keeps other things where the prefix would be.
      const std::string_view prefix = tar_magic.in(header) == "ustar" ? tar_prefix.in(header) : "";
      path.append(prefix).append(prefix.empty() ? "" : "/").append(tar_name.in(header));
    }
    path = plain_path(path);
    if (type.empty() || type == "0") tar.files[path] = content;
    // Each read may follow a link 40 times, and none in sysfs is nearly as long.
    if (path.size() + target.size() > 1024) continue;
    if (type == "1") tar.links[path] = plain_path(target);
    if (type == "2" && !target.starts_with('/')) tar.links[path] = plain_path((path + "/../").append(target));
  }
  if (bytes.size() < tar_block || bytes.front() != '\0') return damaged;
  return tar;
}

std::string write_tar(const FileMap& files, std::string_view folder) {
  std::string archive;
  for (const auto& [path, bytes] : files) {
    const auto header = tar_header(std::string(folder) + "/" + path, bytes.size());
    if (!header) continue;
    archive.append(*header).append(bytes);
    archive.resize(whole_blocks(archive.size()));
  }
  archive.append(2 * tar_block, '\0');
  return archive;
}

}  // namespace zonetrace::cpu
