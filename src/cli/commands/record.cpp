#include "trace/record/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "cli/shell/output.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/text/quantities.hpp"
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

class RecordCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    output_.declare_file(arguments, {"perfetto"}, "Where to save the trace, or - for standard output")
        .required = true;
    const Arguments others = {
        {"-t,--duration", &duration_, "Stop after this long, such as 10s, and end COMMAND", "TIME"},
        {"-b,--buffer", &buffer_, "The kernel's buffer for each CPU, such as 32MB", "SIZE"},
        {"--preset", &request_.presets, "Also record irq, io, memory, power, or all of them", "NAME,..."},
        {"--system", &request_.system, "Record every process, as is done without COMMAND"},
        {"-e,--events", &request_.events, "Also record these kernel events", "GROUP/NAME,..."},
        {"--keep-arguments", &request_.keep_arguments, "Store COMMAND's arguments in the trace"},
        {"--adb", &adb_, "Record an Android device; COMMAND still runs here"},
        {"-s,--device", &request_.device, "With --adb: which device, if there are several", "SERIAL"},
        {"-a,--app", &request_.apps, "With --adb: record this app's own markers", "PACKAGE,..."},
        {"--categories", &request_.categories, "With --adb: atrace's categories, in place of the usual ones",
         "NAME,..."},
        {"--atrace", &request_.atrace,
         "With --adb: record text with atrace, even if the phone runs Perfetto"},
        {.names = "COMMAND",
         .target = &request_.command,
         .help = "After --: the program to run and follow",
         .follows_dashes = true},
    };
    arguments.insert(arguments.end(), others.begin(), others.end());
  }

  Result<Exit> run() override {
    if (const std::string problem = complete_request(); !problem.empty())
      return Error{problem, ErrorKind::bad_argument};
    const auto outcome = adb_ ? record::record_phone(request_) : record::record_this_machine(request_);
    if (!outcome) return outcome.error();

    if (outcome->lost_events > 0) {
      print_message("warning", fmt::format("{} lost; record again with a larger --buffer, or fewer events",
                                           text::format_count(outcome->lost_events, "event")));
    }
    if (outcome->started) {
      print_message("note",
                    fmt::format("saved {} to {}", text::format_duration(outcome->length.count()),
                                outcome->saved_to == "-" ? "standard output" : outcome->saved_to.string()));
    } else if (outcome->command_failure.empty()) {
      return Error{"stopped before the recording began"};
    }
    if (outcome->command_failure.empty()) return Exit::done;
    print_message("error", outcome->command_failure);
    return Exit::command_failed;
  }

 private:
  /// Says what is wrong with the flags, if anything is.
  std::string complete_request() {
    request_.output = output_.path.value_or("");
    if (request_.output.empty()) return "-o needs the name of a file";
    request_.tell = print_message;
    for (auto* list : {&request_.events, &request_.apps, &request_.categories}) *list = listed_names(*list);
    if (adb_ && !request_.events.empty()) return "--events is for this machine; with --adb, use --categories";
    if (!adb_ && (request_.device || !request_.apps.empty() || !request_.categories.empty()))
      return "--device, --app and --categories are for a phone; add --adb";
    if (!adb_ && request_.atrace) return "--atrace is for a phone; add --adb";
    if (duration_) {
      request_.duration = std::chrono::nanoseconds(text::parse_duration(*duration_).value_or(0));
      if (request_.duration->count() <= 0)
        return "--duration: '" + *duration_ + "' is no time such as 10s or 500ms";
    }
    if (buffer_) {
      request_.buffer_kb = parse_buffer_kb(*buffer_);
      if (!request_.buffer_kb) return "--buffer: '" + *buffer_ + "' is no size from 4KB to 1GB, such as 32MB";
    }
    for (const std::string& name : listed_names(std::exchange(request_.presets, {}))) {
      const std::size_t before = request_.presets.size();
      for (const record::Preset& preset : record::extra_presets) {
        if (cpu::same_letters(name, preset.name) || cpu::same_letters(name, "all"))
          request_.presets.emplace_back(preset.name);
      }
      if (request_.presets.size() == before)
        return "--preset: '" + name + "' is not irq, io, memory, power or all";
    }
    return {};
  }

  record::Request request_;
  Output output_;
  std::optional<std::string> duration_;
  std::optional<std::string> buffer_;
  bool adb_ = false;
};

const Registration<RecordCommand> record_command(
    {"record",
     5,
     "Record a trace of a command, of this machine, or of a phone",
     {"record -o game.trace -- ./game --level 3", "record -o all.trace --system --duration 10s --preset irq",
      "record -o app.trace --adb --app com.example.game --duration 10s"}});

}  // namespace
}  // namespace zonetrace::cli
