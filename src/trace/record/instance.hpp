#pragma once

#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>
#include <thread>

#include "process/posix/descriptor.hpp"
#include "runtime/cpu/source/source.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"
#include "trace/record/record.hpp"

namespace zonetrace::record {

/// tracefs's folder of instances. If tracefs is not mounted, it is mounted for this process and its children.
/// Throws a trace::Failure that says what to do.
std::filesystem::path find_instances_folder();

/// A trace buffer of our own, with no event enabled, that lasts as long as this object.
class Instance {
 public:
  /// Also removes the instances that killed recorders left.
  explicit Instance(const Request& request) : request_(request) {
    const std::filesystem::path instances = find_instances_folder();
    // Recorders take turns here, or one could remove another's instance before that is claimed.
    const process::Descriptor turn(instances, O_RDONLY);
    flock(turn.number(), LOCK_EX);
    remove_stale_instances(instances);
    for (std::int64_t number = getpid();; ++number) {
      folder_ = instances / fmt::format("{}{}", instance_prefix, number);
      if (mkdir(folder_.c_str(), 0750) == 0) break;
      if (errno != EEXIST)
        throw trace::Failure(fmt::format("cannot make {}: {}", folder_.string(), std::strerror(errno)));
    }
    claim_ = process::Descriptor(folder_, O_RDONLY);
    flock(claim_.number(), LOCK_EX);
  }

  ~Instance() { remove(); }

  /// For a process that runs no destructor.
  void remove() {
    pipe_ = {};
    // The children of a command that was just stopped need a moment to close the marker file.
    for (int attempt = 0; attempt < 50; ++attempt) {
      if (remove_instance(folder_)) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    request_.tell("warning", "a process that is still running holds " + folder_.string() +
                                 " open; it is switched off, and a later recording will remove it");
  }

  std::filesystem::path path_of(std::string_view file) const { return folder_ / file; }
  /// False, with errno, if the kernel lacks the file or refuses the value.
  bool try_set(std::string_view file, std::string_view value) const {
    return write_setting(path_of(file), value);
  }

  void set(std::string_view file, std::string_view value) const {
    if (try_set(file, value)) return;
    const std::string reason = std::strerror(errno);
    throw trace::Failure(fmt::format("cannot set {} to {}: {}", path_of(file).string(), value, reason));
  }

  /// Takes the next lines out of the buffer; empty if there are none now.
  std::string_view take_text(std::span<char> room) {
    // Opened late: the kernel settles the layout of the lines at this moment.
    if (!pipe_) pipe_ = process::Descriptor(path_of("trace_pipe"), O_RDONLY | O_NONBLOCK);
    const ssize_t size = pipe_ ? read(pipe_.number(), room.data(), room.size()) : -1;
    if (size >= 0) return {room.data(), static_cast<std::size_t>(size)};
    if (errno == EAGAIN) return {};
    throw trace::Failure(fmt::format("cannot read the kernel's trace_pipe: {}", std::strerror(errno)));
  }

  std::int64_t lost_events() const {
    std::int64_t lost = 0;
    for (const std::string& cpu : cpu::list_folder(path_of("per_cpu"))) {
      std::ifstream stats(path_of("per_cpu") / cpu / "stats");
      for (std::string line; std::getline(stats, line);) {
        std::string_view value = line;
        const std::string_view name = trace::take_until(value, ':');
        if (name == "overrun" || name == "commit overrun" || name == "dropped events")
          lost += trace::to_integer<std::int64_t>(trace::trim(value)).value_or(0);
      }
    }
    return lost;
  }

 private:
  static constexpr std::string_view instance_prefix = "zonetrace-";

  static bool write_setting(const std::filesystem::path& file, std::string_view value) {
    // Older kernels refuse a marker whose page is not mapped yet, as a literal's is after fork(): they copy
    // it with page faults disabled (kernel/trace/trace.c, tracing_mark_write).
    const std::string resident(value);
    const process::Descriptor out(file, O_WRONLY);
    return out && write(out.number(), resident.data(), resident.size()) >= 0;
  }

  /// The kernel keeps an instance while any process has one of its files open (kernel/trace/trace.c,
  /// __remove_instance). It then at least costs nothing.
  static bool remove_instance(const std::filesystem::path& folder) {
    if (rmdir(folder.c_str()) == 0) return true;
    write_setting(folder / "tracing_on", "0");
    write_setting(folder / "events/enable", "0");
    write_setting(folder / "buffer_size_kb", "4");
    return false;
  }

  static void remove_stale_instances(const std::filesystem::path& instances) {
    for (const std::string& name : cpu::list_folder(instances)) {
      if (!name.starts_with(instance_prefix) || !trace::all_digits(name.substr(instance_prefix.size())))
        continue;
      const process::Descriptor claim(instances / name, O_RDONLY);
      if (claim && flock(claim.number(), LOCK_EX | LOCK_NB) == 0) remove_instance(instances / name);
    }
  }

  const Request& request_;
  std::filesystem::path folder_;
  /// Locked for as long as the recorder lives: a pid would not tell that across namespaces.
  process::Descriptor claim_;
  process::Descriptor pipe_;
};

}  // namespace zonetrace::record
