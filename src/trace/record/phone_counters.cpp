#include "trace/record/phone_counters.hpp"

#include <fmt/format.h>

#include <random>

#include "runtime/cpu/words.hpp"
#include "trace/model/words.hpp"
#include "trace/record/counter_lines.hpp"

namespace zonetrace::record {
namespace {

/// The one folder from which adb's shell may run a program.
constexpr std::string_view probe_path = "data/local/tmp/zonetrace-probe";

std::string probe_line(const Request& request) {
  return fmt::format("{} monitor --counters '{}'", probe_path, fmt::join(request.counters, ","));
}

/// Perfetto moves all times to the boot clock. atrace takes that one if the kernel has it, or else `mono`, or
/// else `global` (AOSP's atrace.cpp, setClock), which no program can read.
std::optional<std::string_view> clock_of_trace(const Phone& phone) {
  if (phone.uses_perfetto) return "boot";
  const std::string clocks = phone.adb.output_of(
      "cd / && cat sys/kernel/tracing/trace_clock sys/kernel/debug/tracing/trace_clock 2>/dev/null");
  if (trace::contains(clocks, "[boot]")) return "boot";
  if (trace::contains(clocks, "[mono]")) return "mono";
  return std::nullopt;
}

}  // namespace

void require_probe(const Adb& adb, const Request& request) {
  const std::string said = adb.output_of("cd / && " + probe_line(request) + " --count 1 --interval 1ms");
  if (trace::contains(said, end_of_samples)) return;
  throw trace::Failure(fmt::format(
      "--counters: the probe on the phone did not run ({}); it must be this release's, and 'adb push "
      "zonetrace-probe /{}' puts it there",
      cpu::single_spaced(said), probe_path));
}

PhoneCounters::PhoneCounters(const Phone& phone, const Request& request)
    : adb_(phone.adb),
      request_(request),
      path_(fmt::format("data/local/tmp/zonetrace-{:08x}.txt", std::random_device()())) {
  if (request.counters.empty()) return;
  const auto clock = clock_of_trace(phone);
  if (!clock) {
    request.tell("warning",
                 "no counters are sampled: this kernel traces on a clock that the probe cannot read");
    return;
  }
  std::string line =
      fmt::format("{} --clock {} --interval {}ns --count {}", probe_line(request), *clock,
                  request.counter_interval.count(), longest_on_phone(request) / request.counter_interval + 1);
  if (!request.apps.empty()) {
    const std::string pids = adb_.output_of("pidof '" + request.apps.front() + "'");
    std::string_view rest = trace::trim(pids);
    if (const auto pid = trace::to_integer<int>(trace::take_word(rest)))
      line += fmt::format(" --pid {}", *pid);
  }
  const std::string said =
      adb_.output_of(fmt::format("cd /; trap '' HUP; {} >{} 2>&1 </dev/null & echo $!", line, path_));
  if (const auto pid = trace::to_integer<int>(trace::trim(said)); pid > 1) pid_ = pid;
  if (!pid_) request.tell("warning", "the probe did not start: " + cpu::single_spaced(said));
}

std::string PhoneCounters::stop() {
  if (!pid_) return "";
  // One that has ended by itself is not signalled, since another process may have its id by now.
  const std::string line = fmt::format(
      "cd /; ended() {{ grep -qs '^{0}' {1}; }}; ended || kill -TERM {2} 2>/dev/null; "
      "for i in 1 2 3 4 5 6 7 8 9 10; do ended || sleep 0.2; done; cat {1}; rm -f {1}",
      end_of_samples, path_, *pid_);
  pid_.reset();
  const auto said = trace::without_throwing<std::string>([&] { return adb_.output_of(line); });
  const std::string text = said ? *said : said.error().message + "\n";
  std::string lines, complaint;
  for (std::string_view rest = std::string_view(text).substr(0, text.rfind('\n') + 1); !rest.empty();) {
    const std::string_view one = trace::take_until(rest, '\n');
    (one.starts_with("# zonetrace ") ? lines : complaint).append(one).append("\n");
  }
  if (!trace::contains(lines, end_of_samples)) {
    request_.tell("warning", "some or all of the counters' samples are missing" +
                                 (complaint.empty() ? "" : ": " + cpu::single_spaced(complaint)));
  }
  warn_of_missing_counters(lines, request_);
  return lines;
}

}  // namespace zonetrace::record
