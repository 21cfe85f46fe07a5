#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace zonetrace::record {

/// The two that give text give whole `# zonetrace` lines.
struct CounterSampler {
  /// To be called each second if samples are further apart.
  std::function<void()> keep_up;
  std::function<std::string()> sample;
  std::function<std::string()> finish;
};

struct Request {
  std::filesystem::path output;
  /// Runs on this machine, and the recording ends with it.
  std::vector<std::string> command;
  /// Stores the arguments of the command and of a phone's processes, which may hold secrets.
  bool keep_arguments = false;
  std::optional<std::chrono::nanoseconds> duration;
  /// For each CPU.
  std::optional<std::int64_t> buffer_kb;
  std::vector<std::string> presets;
  std::vector<std::string> counters;
  std::chrono::nanoseconds counter_interval = std::chrono::milliseconds(50);
  /// Takes a "note" or a "warning" as soon as it is known.
  std::function<void(std::string_view label, std::string_view message)> tell;

  // For this machine only.
  bool system = false;
  std::vector<std::string> events;
  /// Set if there are counters. Takes the pid of a command that has yet to start.
  std::function<CounterSampler(std::optional<int> command)> open_counters;

  // For a phone only.
  std::optional<std::string> device;
  std::vector<std::string> categories;
  std::vector<std::string> apps;
  /// Even if the phone runs Perfetto.
  bool atrace = false;
  bool logs = true;

  bool has_preset(std::string_view name) const { return std::ranges::count(presets, name) != 0; }
};

struct Outcome {
  std::chrono::nanoseconds length{};
  std::int64_t lost_events = 0;
  /// Empty unless the command failed or could not start.
  std::string command_failure;
  /// False if the command never ran; nothing is saved then.
  bool started = true;
  /// Where the trace is: at the request's `output`, or beside a file there that was spared.
  std::filesystem::path saved_to;
};

// Both take over the signals that would end the program, and end the recording on one. SIGPIPE and SIGXFSZ
// must be caught already. They throw trace::Failure.
Outcome record_this_machine(const Request& request);
Outcome record_phone(const Request& request);

}  // namespace zonetrace::record
