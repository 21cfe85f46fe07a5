#include "trace/record/adb.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <cstdlib>
#include <map>

#include "trace/model/words.hpp"
#include "trace/record/process.hpp"
#include "trace/record/process_tree.hpp"

namespace zonetrace::record {
namespace {

void run_adb(const std::vector<std::string>& command, const Adb::Sink& sink) {
  process::Pipe output, errors;
  const std::unique_ptr<Child> adb = create_child(command, [&] {
    // Away from the terminal, neither adb nor the server that it may start is ended by Ctrl-C.
    setsid();
    dup2(process::Descriptor("/dev/null", O_RDONLY).number(), STDIN_FILENO);
    dup2(output.write_end.number(), STDOUT_FILENO);
    dup2(errors.write_end.number(), STDERR_FILENO);
  });
  const std::unique_ptr<Child, void (*)(Child*)> ender(adb.get(),
                                                       [](Child* child) { end_with_descendants(*child); });
  output.write_end = {};
  errors.write_end = {};
  const std::error_code error = adb->start();
  if (error == std::errc::no_such_file_or_directory)
    throw trace::Failure("adb is not in PATH; install Android's platform tools, or add their folder to PATH");
  if (error) throw AdbFailure("cannot start adb: " + error.message());

  constexpr std::chrono::seconds patience(60);
  const int signals_before = stop_signal_count();
  std::string complaint;
  std::string buffer(64 << 10, '\0');
  pollfd ends[] = {{output.read_end.number(), POLLIN, 0}, {errors.read_end.number(), POLLIN, 0}};
  for (auto heard = std::chrono::steady_clock::now(); ends[0].fd >= 0 || ends[1].fd >= 0;) {
    if (stop_signal_count() != signals_before) throw trace::Failure("interrupted while waiting for adb");
    if (std::chrono::steady_clock::now() - heard > patience)
      throw AdbFailure("adb has been silent for a minute; reconnect the phone, or try 'adb kill-server'");
    // A server that adb started may hold the pipes open for ever.
    const bool ended = !adb->running();
    const int ready = poll(ends, 2, 100);
    if (ready == 0 && ended) break;
    for (pollfd& end : ends) {
      if (ready <= 0 || end.revents == 0) continue;
      const ssize_t size = read(end.fd, buffer.data(), buffer.size());
      if (size <= 0) {
        end.fd = -1;
      } else if (&end == ends) {
        sink({buffer.data(), static_cast<std::size_t>(size)});
      } else {
        complaint.append(buffer, 0, static_cast<std::size_t>(size));
      }
      heard = std::chrono::steady_clock::now();
    }
  }
  ends_within(*adb, patience);
  if (adb->failure().empty()) return;
  throw AdbFailure("adb " + adb->failure() + (complaint.empty() ? "" : ": ") +
                   std::string(trace::trim(complaint)));
}

/// Each device's state, by its serial number.
std::map<std::string, std::string> list_devices() {
  std::string listing;
  run_adb({"adb", "devices"}, [&](std::string_view piece) { listing += piece; });
  std::map<std::string, std::string> devices;
  for (std::string_view rest = listing; !rest.empty();) {
    std::string_view line = trace::take_until(rest, '\n');
    const std::string_view serial = trace::take_until(line, '\t');
    if (!line.empty()) devices.emplace(serial, trace::trim(line));
  }
  return devices;
}

std::string advice_for(const std::string& state) {
  if (state == "unauthorized" || state == "authorizing")
    return "is unauthorised; unlock it and accept the prompt 'Allow USB debugging?'";
  if (state.starts_with("no permissions"))
    return "may not be opened by this user; add a udev rule for it, or join the group plugdev";
  if (state == "offline" || state == "connecting")
    return "is offline; plug it in again, or run 'adb reconnect'";
  return "is in the state '" + state + "'; start Android on it";
}

}  // namespace

Adb choose_phone(std::optional<std::string> serial) {
  const auto devices = list_devices();
  if (devices.empty())
    throw trace::Failure(
        "adb sees no device; plug one in, and switch on USB debugging in its developer options");
  if (const char* preset = std::getenv("ANDROID_SERIAL"); !serial && preset != nullptr && *preset != '\0')
    serial = preset;
  if (!serial && devices.size() == 1) serial = devices.begin()->first;

  const auto chosen = serial ? devices.find(*serial) : devices.end();
  if (chosen == devices.end()) {
    std::vector<std::string> names;
    names.reserve(devices.size());
    for (const auto& [name, state] : devices)
      names.push_back(state == "device" ? name : fmt::format("{} ({})", name, state));
    throw trace::Failure(fmt::format("adb sees {}; choose with --device: {}",
                                     serial ? "no device '" + *serial + "'" : "several devices",
                                     fmt::join(names, ", ")));
  }
  if (chosen->second != "device")
    throw trace::Failure("the device " + chosen->first + " " + advice_for(chosen->second));
  return {chosen->first};
}

// Unlike `adb shell`, exec-out never uses a terminal, which would change line ends inside compressed data.
void Adb::stream(const std::string& line, const Sink& sink) const {
  run_adb({"adb", "-s", serial, "exec-out", line}, sink);
}

std::string Adb::output_of(const std::string& line) const {
  std::string output;
  stream(line, [&](std::string_view piece) { output += piece; });
  return output;
}

}  // namespace zonetrace::record
