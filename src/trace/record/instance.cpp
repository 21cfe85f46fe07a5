#include "trace/record/instance.hpp"

#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>
#include <thread>

#include "runtime/cpu/source/source.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::record {
namespace {

constexpr std::string_view instance_prefix = "zonetrace-";

bool write_setting(const std::filesystem::path& file, std::string_view value) {
  // Older kernels refuse a marker whose page is not mapped yet, as a literal's is after fork(): they copy it
  // with page faults disabled (kernel/trace/trace.c, tracing_mark_write).
  const std::string resident(value);
  const process::Descriptor out(file, O_WRONLY);
  return out && write(out.number(), resident.data(), resident.size()) >= 0;
}

/// The kernel keeps an instance while any process has one of its files open (kernel/trace/trace.c,
/// __remove_instance). It then at least costs nothing.
bool remove_instance(const std::filesystem::path& folder) {
  if (rmdir(folder.c_str()) == 0) return true;
  write_setting(folder / "tracing_on", "0");
  write_setting(folder / "events/enable", "0");
  write_setting(folder / "buffer_size_kb", "4");
  return false;
}

void remove_stale_instances(const std::filesystem::path& instances) {
  for (const std::string& name : cpu::list_folder(instances)) {
    if (!name.starts_with(instance_prefix) || !trace::all_digits(name.substr(instance_prefix.size())))
      continue;
    const process::Descriptor claim(instances / name, O_RDONLY);
    if (claim && flock(claim.number(), LOCK_EX | LOCK_NB) == 0) remove_instance(instances / name);
  }
}

}  // namespace

Instance::Instance(const Request& request) : request_(request) {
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

void Instance::remove() {
  pipe_ = {};
  // The children of a command that was just stopped need a moment to close the marker file.
  for (int attempt = 0; attempt < 50; ++attempt) {
    if (remove_instance(folder_)) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  request_.tell("warning", "a process that is still running holds " + folder_.string() +
                               " open; it is switched off, and a later recording will remove it");
}

bool Instance::try_set(std::string_view file, std::string_view value) const {
  return write_setting(path_of(file), value);
}

void Instance::set(std::string_view file, std::string_view value) const {
  if (try_set(file, value)) return;
  const std::string reason = std::strerror(errno);
  throw trace::Failure(fmt::format("cannot set {} to {}: {}", path_of(file).string(), value, reason));
}

std::string_view Instance::take_text(std::span<char> room) {
  // Opened late: the kernel settles the layout of the lines at this moment.
  if (!pipe_) pipe_ = process::Descriptor(path_of("trace_pipe"), O_RDONLY | O_NONBLOCK);
  const ssize_t size = pipe_ ? read(pipe_.number(), room.data(), room.size()) : -1;
  if (size >= 0) return {room.data(), static_cast<std::size_t>(size)};
  if (errno == EAGAIN) return {};
  throw trace::Failure(fmt::format("cannot read the kernel's trace_pipe: {}", std::strerror(errno)));
}

std::int64_t Instance::lost_events() const {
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

}  // namespace zonetrace::record
