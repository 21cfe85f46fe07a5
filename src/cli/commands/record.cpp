#include "trace/record/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <sstream>

#include "cli/probe/stat/counter_log.hpp"
#include "cli/shell/command.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"
#include "trace/record/presets.hpp"

namespace zonetrace::cli {
namespace {

/// "a,b" and "a b" are two names each.
std::vector<std::string> listed_names(const std::vector<std::string>& lists) {
  std::vector<std::string> names;
  for (std::string list : lists) {
    std::ranges::replace(list, ',', ' ');
    std::istringstream in(list);
    for (std::string name; in >> name;) names.push_back(name);
  }
  return names;
}

/// Reads "4096", "512KB" or "16 MiB". A bare number is KB, as it is for atrace and the kernel.
std::optional<std::int64_t> parse_buffer_kb(const std::string& text) {
  const std::string lower = cpu::lower_case(text);
  std::string_view unit = trace::trim(lower);
  const std::int64_t number = trace::take_integer<std::uint32_t>(unit).value_or(0);
  unit = trace::trim(unit);
  if (unit.size() > 1 && trace::skip_suffix(unit, "b")) trace::skip_suffix(unit, "i");
  const std::int64_t kb = number * (unit.empty() || unit == "k" ? 1
                                    : unit == "m"               ? 1 << 10
                                    : unit == "g"               ? 1 << 20
                                                                : 0);
  return kb >= 4 && kb <= 1 << 20 ? std::optional(kb) : std::nullopt;
}

void complete_request(record::Request& request, bool adb, const std::optional<std::string>& duration,
                      const std::optional<std::string>& buffer) {
  if (request.output.empty()) throw misuse("-o needs the name of a file");
  for (auto* list : {&request.events, &request.apps, &request.categories}) *list = listed_names(*list);
  if (adb && !request.events.empty())
    throw misuse("--events is for this machine; with --adb, use --categories");
  if (!adb && (request.device || !request.apps.empty() || !request.categories.empty()))
    throw misuse("--device, --app and --categories are for a phone; add --adb");
  if (!adb && request.atrace) throw misuse("--atrace is for a phone; add --adb");
  if (duration) {
    request.duration = std::chrono::nanoseconds(text::parse_duration(*duration).value_or(0));
    if (request.duration->count() <= 0)
      throw misuse("--duration: '" + *duration + "' is no time such as 10s or 500ms");
  }
  if (buffer) {
    request.buffer_kb = parse_buffer_kb(*buffer);
    if (!request.buffer_kb)
      throw misuse("--buffer: '" + *buffer + "' is no size from 4KB to 1GB, such as 32MB");
  }
  for (const std::string& name : listed_names(std::exchange(request.presets, {}))) {
    const std::size_t before = request.presets.size();
    for (const record::Preset& preset : record::extra_presets) {
      // To profile a heap slows the app down, so it is never done unasked.
      if (cpu::same_letters(name, preset.name) || (cpu::same_letters(name, "all") && preset.name != "heap"))
        request.presets.emplace_back(preset.name);
    }
    if (request.presets.size() == before)
      throw misuse("--preset: '" + name + "' is not irq, io, memory, power, gpu, heap or all");
  }
  if (!adb && !request.logs) throw misuse("--no-logs is for a phone; add --adb");
  const auto is_pattern = [](const std::string& app) { return trace::contains(app, "*"); };
  if (request.has_preset("heap") && (request.apps.empty() || std::ranges::any_of(request.apps, is_pattern)))
    throw misuse("--preset heap profiles an app on a phone; add --adb, and --app with its whole name");
}

void add_counters(record::Request& request, bool adb, const std::optional<std::string>& interval) {
  if (request.counters.empty()) {
    if (interval) throw misuse("--counter-interval needs --counters");
    return;
  }
  if (interval) request.counter_interval = parse_interval("--counter-interval", *interval);
  if (adb) {
    // Only the phone knows what a * stands for, and which counters its GPU has.
    request.counters = listed_names(request.counters);
    if (request.counters.empty())
      throw misuse("--counters takes names, such as cpu.ipc,gpu.busy, or default");
    return;
  }
  request.open_counters = [names =
                               probe::choose_logged_counters(request.counters)](std::optional<int> command) {
    std::optional<counters::Options> followed;
    if (command) followed = {counters::Scope::command, *command};
    const auto log = std::make_shared<probe::CounterLog>(names, followed, probe::CounterLog::Clock::mono);
    return record::CounterSampler{[log] { log->keep_up(); }, [log] { return log->sample(); },
                                  [log] { return log->finish(); }};
  };
}

Result<Exit> report_recording(const record::Outcome& outcome) {
  if (outcome.lost_events > 0) {
    print_message("warning", fmt::format("{} lost; record again with a larger --buffer, or fewer events",
                                         text::format_count(outcome.lost_events, "event")));
  }
  if (outcome.started) {
    print_message("note",
                  fmt::format("saved {} to {}", text::format_duration(outcome.length.count()),
                              outcome.saved_to == "-" ? "standard output" : outcome.saved_to.string()));
  } else if (outcome.command_failure.empty()) {
    return Error{"stopped before the recording began"};
  }
  if (outcome.command_failure.empty()) return Exit::done;
  print_message("error", outcome.command_failure);
  return Exit::command_failed;
}

Result<Exit> run_record(Arguments& arguments) {
  record::Request request{.tell = print_message};
  std::optional<std::string> duration, buffer, counter_interval;
  bool adb = false, no_logs = false;
  Output output{.formats = {"perfetto"}};
  arguments.add_required("-o,--output", &output.path, "Where to save the trace, or - for standard output",
                         "FILE");
  arguments.add("-t,--duration", &duration, "Stop after this long, such as 10s, and end COMMAND", "TIME");
  arguments.add("-b,--buffer", &buffer, "The kernel's buffer for each CPU, such as 32MB", "SIZE");
  arguments.add("--preset", &request.presets,
                "Also record irq, io, memory, power, gpu, all of those, or heap", "NAME,...");
  arguments.add("--counters", &request.counters, "Also sample these, such as cpu.ipc,gpu.busy, or default",
                "NAME,...");
  arguments.add("--counter-interval", &counter_interval, "Time between those samples (default: 50ms)",
                "TIME");
  arguments.add("--system", &request.system, "Record every process, as is done without COMMAND");
  arguments.add("-e,--events", &request.events, "Also record these kernel events", "GROUP/NAME,...");
  arguments.add("--keep-arguments", &request.keep_arguments, "Store COMMAND's arguments in the trace");
  arguments.add("--adb", &adb, "Record an Android device; COMMAND still runs here");
  arguments.add("-s,--device", &request.device, "With --adb: which device, if there are several", "SERIAL");
  arguments.add("-a,--app", &request.apps, "With --adb: record this app's own markers", "PACKAGE,...");
  arguments.add("--categories", &request.categories,
                "With --adb: atrace's categories, in place of the usual ones", "NAME,...");
  arguments.add("--no-logs", &no_logs, "With --adb: leave out the phone's log, which is private");
  arguments.add("--atrace", &request.atrace,
                "With --adb: record text with atrace, even if the phone runs Perfetto");
  arguments.add_other_command(&request.command, "After --: the program to run and follow");
  arguments.parse(output);

  request.output = output.path.value_or("");
  request.logs = !no_logs;
  complete_request(request, adb, duration, buffer);
  add_counters(request, adb, counter_interval);
  const auto recorder = adb ? record::record_phone : record::record_this_machine;
  return trace::without_throwing<Exit>([&] { return report_recording(recorder(request)); });
}

const Registration record_command({"record",
                                   5,
                                   run_record,
                                   "Record a trace of a command, of this machine, or of a phone",
                                   {"record -o game.trace -- ./game --level 3",
                                    "record -o all.trace --system --duration 10s --preset irq",
                                    "record -o app.trace --adb --app com.example.game --duration 10s"}});

}  // namespace
}  // namespace zonetrace::cli
