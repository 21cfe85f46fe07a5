#include "trace/record/phone.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "runtime/cpu/words.hpp"
#include "trace/model/words.hpp"
#include "trace/record/phone_counters.hpp"
#include "trace/record/presets.hpp"
#include "trace/record/recording_annotations.hpp"
#include "trace/record/workload.hpp"

namespace zonetrace::record {
namespace {

/// What goes into the phone's shell may hold nothing that the shell would act on inside single quotes.
void require_plain(const std::string& word, std::string_view what, std::string_view signs) {
  const auto plain = [&](unsigned char c) {
    return std::isalnum(c) != 0 || signs.find(static_cast<char>(c)) != trace::npos;
  };
  if (std::ranges::all_of(word, plain)) return;
  throw trace::Failure(
      fmt::format("'{}' is no {}: it may hold only letters, digits and {}", word, what, signs),
      ErrorKind::bad_argument);
}

/// atrace refuses to start if the phone lacks any category that it is given.
std::set<std::string> choose_categories(const Phone& phone, const Request& request) {
  const std::string listing = phone.adb.output_of("atrace --list_categories");
  std::set<std::string> offered;
  for (std::string_view rest = listing; !rest.empty();) {
    std::string_view line = trace::take_until(rest, '\n');
    const std::string_view name = trace::take_word(line);
    if (line.starts_with("- ")) offered.emplace(name);
  }
  if (offered.empty())
    throw trace::Failure("atrace does not work on this device: " + cpu::single_spaced(listing));

  std::set<std::string> chosen;
  const auto add_offered = [&](std::string_view names) {
    bool any = false;
    while (!names.empty()) {
      const auto found = offered.find(std::string(trace::take_word(names)));
      if (found != offered.end()) chosen.insert(*found);
      any = any || found != offered.end();
    }
    return any;
  };
  if (request.categories.empty()) add_offered(basic_preset.categories);
  for (const Preset& preset : extra_presets) {
    if (!request.has_preset(preset.name) || preset.categories.empty()) continue;
    if (!add_offered(preset.categories) && !(phone.uses_perfetto && preset.events_on_phone))
      request.tell("warning",
                   fmt::format("this device offers no category of the preset {}; 'adb root' may add some",
                               preset.name));
  }
  for (const std::string& category : request.categories) {
    if (add_offered(cpu::lower_case(category))) continue;
    throw trace::Failure(
        fmt::format("this device has no category '{}'; it has {}", category, fmt::join(offered, ", ")),
        ErrorKind::bad_argument);
  }
  if (!chosen.contains("sched"))
    request.tell("warning", "without the category sched, the trace cannot say why a thread waited");
  return chosen;
}

/// The files that CPU detection needs, fetched in one call: grep puts the path before each line.
cpu::FileMap read_cpu_files(const Adb& adb) {
  std::string line = "cd / && grep -s '' proc/cpuinfo";
  for (const char* name :
       {"possible", "present", "online", "cpu*/cpu_capacity", "cpu*/cpufreq/cpuinfo_max_freq",
        "cpu*/cpufreq/related_cpus", "cpu*/regs/identification/midr_el1"})
    line.append(" ").append(cpu::cpu_folder).append(name);
  const std::string output = adb.output_of(line);
  cpu::FileMap files;
  for (std::string_view rest = output; !rest.empty();) {
    std::string_view content = trace::take_until(rest, '\n');
    const std::string path(trace::take_until(content, ':'));
    files[path].append(content).append("\n");
  }
  return files;
}

void describe_phone(Phone& phone, const Request& request) {
  const std::string output = phone.adb.output_of(
      "getprop ro.product.model; getprop ro.build.fingerprint; getprop ro.build.version.sdk; uname -r "
      "2>/dev/null");
  std::string_view rest = output;
  const std::string_view device = cpu::take_line(rest);
  const std::string_view build = cpu::take_line(rest);
  phone.api_level = trace::to_integer<int>(cpu::take_line(rest)).value_or(0);
  cpu::MemorySource files(read_cpu_files(phone.adb));
  phone.annotations = recording_annotations(
      request, "system", {{"device", device}, {"build", build}, {"kernel", cpu::take_line(rest)}}, files);
}

/// Android 9 cannot read a configuration as text, and most phones with 10 leave the service off.
bool runs_perfetto(const Phone& phone) {
  constexpr int android_10 = 29;
  return phone.api_level >= android_10 &&
         trace::trim(phone.adb.output_of("getprop init.svc.traced")) == "running";
}

}  // namespace

Outcome wait_and_save(const Phone& phone, const Request& request, TraceFile& file,
                      const std::function<bool()>& fetch) {
  PhoneCounters counters(phone, request);
  const auto fetch_with_counters = [&] {
    const std::string samples = counters.stop();
    const bool whole = fetch();
    if (!samples.empty()) file.write_annotations(samples);
    return whole;
  };
  std::optional<Watchdog> watchdog(std::in_place, [&] {
    const auto fetched = trace::without_throwing<bool>(fetch_with_counters);
    if (!fetched) request.tell("error", fetched.error().message);
    file.abandon();
  });
  // An `adb` in the command must reach the phone that is being recorded.
  Workload workload(request, [&] { setenv("ANDROID_SERIAL", phone.adb.serial.c_str(), 1); });
  Outcome outcome = workload.run([] { return false; });
  watchdog.reset();
  if (!outcome.started) return outcome;

  const bool whole = fetch_with_counters();
  if (!file.has_events()) {
    throw trace::Failure(
        whole ? "the phone recorded no events; stop any other tracing on it, as with 'adb shell "
                "atrace --async_stop', and check --categories"
              : "no events arrived from the phone");
  }
  if (whole) file.mark_whole();
  file.save(outcome);
  if (!request.command.empty() && outcome.command_failure.empty() && !request.duration &&
      outcome.length < std::chrono::milliseconds(200)) {
    request.tell("note",
                 "the recording ended with the command, and not with what that started on the phone; "
                 "'am start -W' waits for an app's start");
  }
  return outcome;
}

Outcome record_phone(const Request& request) {
  for (const std::string& app : request.apps) require_plain(app, "app's name", "._:-*/@");
  for (const std::string& name : request.counters) require_plain(name, "counter's name", "._:-*@");
  count_stop_signals();
  TraceFile file(request);
  Phone phone{choose_phone(request.device)};
  describe_phone(phone, request);
  phone.uses_perfetto = !request.atrace && runs_perfetto(phone);
  phone.categories = choose_categories(phone, request);
  for (const std::string& category : phone.categories) require_plain(category, "category", "_");
  if (request.has_preset("heap") && !phone.uses_perfetto) {
    throw trace::Failure("--preset heap needs Perfetto, which runs on Android 11 and later, and not --atrace",
                         ErrorKind::bad_argument);
  }
  if (!request.counters.empty()) require_probe(phone.adb, request);
  return (phone.uses_perfetto ? record_with_perfetto : record_with_atrace)(phone, request, file);
}

}  // namespace zonetrace::record
