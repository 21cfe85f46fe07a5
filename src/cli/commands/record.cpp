#include "trace/record/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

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
      if (cpu::same_letters(name, preset.name) || cpu::same_letters(name, "all"))
        request.presets.emplace_back(preset.name);
    }
    if (request.presets.size() == before)
      throw misuse("--preset: '" + name + "' is not irq, io, memory, power or all");
  }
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
  std::optional<std::string> duration, buffer;
  bool adb = false;
  Output output{.formats = {"perfetto"}};
  arguments.add_required("-o,--output", &output.path, "Where to save the trace, or - for standard output",
                         "FILE");
  arguments.add("-t,--duration", &duration, "Stop after this long, such as 10s, and end COMMAND", "TIME");
  arguments.add("-b,--buffer", &buffer, "The kernel's buffer for each CPU, such as 32MB", "SIZE");
  arguments.add("--preset", &request.presets, "Also record irq, io, memory, power, or all of them",
                "NAME,...");
  arguments.add("--system", &request.system, "Record every process, as is done without COMMAND");
  arguments.add("-e,--events", &request.events, "Also record these kernel events", "GROUP/NAME,...");
  arguments.add("--keep-arguments", &request.keep_arguments, "Store COMMAND's arguments in the trace");
  arguments.add("--adb", &adb, "Record an Android device; COMMAND still runs here");
  arguments.add("-s,--device", &request.device, "With --adb: which device, if there are several", "SERIAL");
  arguments.add("-a,--app", &request.apps, "With --adb: record this app's own markers", "PACKAGE,...");
  arguments.add("--categories", &request.categories,
                "With --adb: atrace's categories, in place of the usual ones", "NAME,...");
  arguments.add("--atrace", &request.atrace,
                "With --adb: record text with atrace, even if the phone runs Perfetto");
  arguments.add_other_command(&request.command, "After --: the program to run and follow");
  arguments.parse(output);

  request.output = output.path.value_or("");
  complete_request(request, adb, duration, buffer);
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
