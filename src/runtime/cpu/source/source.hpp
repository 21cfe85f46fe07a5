#pragma once

#include <cerrno>
#include <filesystem>
#include <iosfwd>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/result.hpp"

namespace zonetrace::cpu {

/// /proc/cpuinfo of 8,192 CPUs is half of this.
constexpr std::size_t file_size_limit = std::size_t{64} << 20;

struct FileContent {
  /// Lasts until the source's next read.
  std::string_view bytes;
  /// An errno value, or 0.
  int error = 0;

  explicit operator bool() const { return error == 0; }
  bool missing() const { return error == ENOENT || error == ENOTDIR; }
};

/// Everything that detection knows of a machine, as files under a root. What the OS gives only
/// through calls appears as files too (zonetrace/, windows/), so any machine can be saved and replayed.
class Source {
 public:
  virtual ~Source() = default;
  /// Paths have no leading slash.
  virtual FileContent read(const std::string& path) = 0;
  virtual std::vector<std::string> list(const std::string& folder) = 0;
};

using FileMap = std::map<std::string, std::string>;

class MemorySource final : public Source {
 public:
  /// `links` gives each link's target, as a path from the top. The machine's files lie under `root`, which is
  /// empty or ends in a slash.
  explicit MemorySource(FileMap files, FileMap links = {}, std::string root = {})
      : files_(std::move(files)), links_(std::move(links)), root_(std::move(root)) {}
  FileContent read(const std::string& path) override;
  std::vector<std::string> list(const std::string& folder) override;

 private:
  std::string resolve(const std::string& path) const;

  FileMap files_;
  FileMap links_;
  std::string root_;
};

/// Takes off one layer of compression; a zip becomes a tar. That needs libraries which only the workstation
/// has.
using Decompress = Result<std::string> (*)(std::string bytes);

/// Opens a folder, a tar archive of one, or a lone copy of /proc/cpuinfo.
Result<std::unique_ptr<Source>> open_root(const std::filesystem::path& root, Decompress decompress = nullptr);

/// The same for a stream, such as standard input, which `name` stands for in errors.
Result<std::unique_ptr<Source>> open_stream(std::istream& in, const std::string& name,
                                            Decompress decompress = nullptr);

/// The names in a folder, sorted; none if it cannot be read.
std::vector<std::string> list_folder(const std::filesystem::path& folder);

/// "/proc/stat is missing" or "/proc/stat: Permission denied".
std::string describe_failure(std::string_view path, int error);

constexpr std::string_view cpu_folder = "sys/devices/system/cpu/";

/// The path of one of a CPU's files in sysfs.
inline std::string cpu_file(int cpu, std::string_view name) {
  std::string path;
  path.reserve(cpu_folder.size() + name.size() + 8);
  path.append(cpu_folder).append("cpu").append(std::to_string(cpu)).append("/").append(name);
  return path;
}

}  // namespace zonetrace::cpu
