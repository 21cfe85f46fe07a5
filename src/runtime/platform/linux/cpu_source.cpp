#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <array>

#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/source/process_files.hpp"
#include "runtime/cpu/words.hpp"

#ifdef __ANDROID__
#include <sys/system_properties.h>
#endif

namespace zonetrace::cpu::platform {
namespace {

std::optional<std::string> read_own_midr() {
#ifdef __aarch64__
  // With this bit, the kernel answers in the register's place.
  constexpr unsigned long hwcap_cpuid = 1UL << 11;
  if ((getauxval(AT_HWCAP) & hwcap_cpuid) != 0) {
    std::uint64_t midr = 0;
    __asm__ volatile("mrs %0, midr_el1" : "=r"(midr));
    return format_hex(midr, 8);
  }
#endif
  return std::nullopt;
}

std::optional<std::string> read_android_properties() {
#ifdef __ANDROID__
  std::string lines;
  for (const char* key : chip_properties) {
    std::array<char, PROP_VALUE_MAX> value{};
    __system_property_get(key, value.data());
    lines.append(key).append("=").append(value.data()).append("\n");
  }
  return lines;
#else
  return std::nullopt;
#endif
}

std::optional<std::string> make_linux_process_file(std::string_view path) {
  if (path == process_file::properties) return read_android_properties();
  const bool is_arm = make_process_file(process_file::architecture).value_or("").starts_with("arm");
  // A kernel that will not answer here is not worth moving the thread for.
  if (path.starts_with(process_file::midr_on) && read_own_midr())
    return read_on_cpu(path.substr(process_file::midr_on.size()), read_own_midr);
  if (path != process_file::hwcaps || !is_arm) return make_process_file(path);
  // Older headers lack these two.
  constexpr unsigned long hwcap2 = 26;
  constexpr unsigned long hwcap3 = 29;
  return format_hex(getauxval(AT_HWCAP)) + " " + format_hex(getauxval(hwcap2)) + " " +
         format_hex(getauxval(hwcap3));
}

class LinuxSource final : public Source {
 public:
  LinuxSource() = default;
  LinuxSource(const LinuxSource&) = delete;
  LinuxSource& operator=(const LinuxSource&) = delete;
  ~LinuxSource() override {
    if (cpu_folder_ >= 0) close(cpu_folder_);
  }

  FileContent read(const std::string& path) override {
    if (path.starts_with(process_file::folder)) {
      made_ = make_linux_process_file(path);
      return made_ ? FileContent{*made_} : FileContent{.error = ENOENT};
    }
    if (path.starts_with("windows/")) return {.error = ENOENT};
    // Most of the cost of a small file is the walk to it.
    const bool near_cpus = cpu_folder_ >= 0 && path.starts_with(cpu_folder);
    const int file = near_cpus ? openat(cpu_folder_, path.c_str() + cpu_folder.size(), O_RDONLY | O_CLOEXEC)
                               : open(("/" + path).c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return {.error = errno};
    const FileContent content = read_all(file, near_cpus);
    close(file);
    return content;
  }

  std::vector<std::string> list(const std::string& folder) override { return list_folder("/" + folder); }

 private:
  /// A short attribute of sysfs comes whole in one read; /proc gives a record or a page at a time.
  FileContent read_all(int file, bool attribute) {
    for (std::size_t size = 0; size < file_size_limit;) {
      if (size == buffer_.size()) buffer_.resize(2 * size);
      const ssize_t count = ::read(file, buffer_.data() + size, buffer_.size() - size);
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) return {.error = errno};
      size += static_cast<std::size_t>(count);
      if (count == 0 || (attribute && size < page_bytes / 2)) return {{buffer_.data(), size}};
    }
    return {.error = EFBIG};
  }

  static constexpr std::size_t page_bytes = 4096;

  int cpu_folder_ = open("/sys/devices/system/cpu", O_PATH | O_DIRECTORY | O_CLOEXEC);
  std::vector<char> buffer_ = std::vector<char>(page_bytes);
  std::optional<std::string> made_;
};

}  // namespace

std::unique_ptr<Source> live_source() { return std::make_unique<LinuxSource>(); }

}  // namespace zonetrace::cpu::platform
