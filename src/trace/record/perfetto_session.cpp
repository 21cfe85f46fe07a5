#include <fmt/core.h>

#include <protozero/pbf_writer.hpp>
#include <random>

#include "runtime/cpu/words.hpp"
#include "trace/import/perfetto/fields.hpp"
#include "trace/model/words.hpp"
#include "trace/record/phone.hpp"
#include "trace/record/process.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::record {
namespace {

/// In protobuf's text form, which refuses any field that the phone's release does not know.
std::string perfetto_config(const Phone& phone, const Request& request) {
  constexpr int android_11 = 30;
  constexpr int android_12 = 31;
  std::string ftrace = fmt::format("buffer_size_kb: {}", request.buffer_kb.value_or(8192));
  for (const std::string& category : phone.categories)
    ftrace += fmt::format(" atrace_categories: \"{}\"", category);
  for (const std::string& app : request.apps) ftrace += fmt::format(" atrace_apps: \"{}\"", app);
  if (phone.categories.contains("sched")) {
    for (const char* event : {"sched/sched_waking", "sched/sched_wakeup_new", "sched/sched_process_exit",
                              "sched/sched_process_free", "task/task_newtask", "task/task_rename"}) {
      ftrace += fmt::format(" ftrace_events: \"{}\"", event);
    }
  }
  if (phone.api_level >= android_11) ftrace += " compact_sched { enabled: true }";
  if (phone.api_level >= android_12) ftrace += " symbolize_ksyms: true";

  // The limits end a recording that nobody is left to stop.
  using namespace std::chrono_literals;
  const auto longest = std::chrono::duration_cast<std::chrono::milliseconds>(
      request.duration ? std::min<std::chrono::nanoseconds>(*request.duration, 23h) + 1min : 1h);
  std::string config = fmt::format(
      "buffers {{ size_kb: 65536 }} duration_ms: {} max_file_size_bytes: 2000000000 write_into_file: true "
      "file_write_period_ms: 2000 flush_period_ms: 10000",
      longest.count());
  const auto add_source = [&](std::string_view name, const std::string& settings) {
    config += fmt::format(" data_sources {{ config {{ name: \"{}\" {} }} }}", name, settings);
  };
  add_source("linux.ftrace", "ftrace_config { " + ftrace + " }");
  add_source("linux.process_stats", "process_stats_config { scan_all_processes_on_start: true }");
  if (phone.api_level >= android_11) add_source("linux.system_info", "");
  if (phone.api_level >= android_12) add_source("android.surfaceflinger.frametimeline", "");
  return config;
}

std::string remarks_packet(const std::string& remarks) {
  namespace field = trace::perfetto::field;
  std::string bytes;
  protozero::pbf_writer file(bytes);
  {
    protozero::pbf_writer packet(file, field::trace::packet);
    protozero::pbf_writer attributes(packet, field::packet::attributes);
    protozero::pbf_writer attribute(attributes, field::attributes::attribute);
    attribute.add_string(field::attribute::key, field::attribute::remarks_key);
    attribute.add_string(field::attribute::text, remarks);
  }
  return bytes;
}

/// Perfetto on the phone, which is stopped and leaves no file even if the recording fails.
class PerfettoSession {
 public:
  explicit PerfettoSession(const Adb& adb) : adb_(adb) {}
  PerfettoSession(const PerfettoSession&) = delete;
  PerfettoSession& operator=(const PerfettoSession&) = delete;
  ~PerfettoSession() {
    if (!keep_file_)
      (void)trace::without_throwing<std::string>([this] { return in_root(stop_line() + "rm -f " + path_); });
  }

  // exec-out passes on no exit status. Before Android 13, nothing tells when the sources have started.
  void start(const std::string& config) {
    const bool can_wait = trace::contains(adb_.output_of("perfetto --help"), "--background-wait");
    const std::string said =
        adb_.output_of(fmt::format("echo '{}' | perfetto --txt -c - -o /{} --background{} && echo started",
                                   config, path_, can_wait ? "-wait" : " && sleep 1"));
    for (std::string_view rest = said; !rest.empty();) {
      if (const auto pid = trace::to_integer<int>(trace::trim(trace::take_until(rest, '\n'))); pid > 1)
        pid_ = pid;
    }
    if (pid_ && trace::trim(said).ends_with("started") && is_running()) return;
    throw trace::Failure("Perfetto did not start: " + cpu::single_spaced(said) +
                         "; stop any other tracing on the phone, or try --atrace");
  }

  /// Gives the size of the trace.
  std::uint64_t stop(const Request& request) {
    keep_file_ = true;
    if (!is_running()) {
      pid_.reset();
      request.tell(
          "warning",
          "Perfetto had stopped by itself; it does after 2 GB, and without --duration after an hour");
    }
    const std::string said = in_root(stop_line() + "stat -c %s " + path_);
    pid_.reset();
    const std::uint64_t size = trace::to_integer<std::uint64_t>(trace::trim(said)).value_or(0);
    keep_file_ = size != 0;
    if (size == 0)
      throw trace::Failure("Perfetto wrote no trace (" + cpu::single_spaced(said) + "); try --atrace");
    return size;
  }

  /// Gives the bytes that arrived.
  std::uint64_t fetch(TraceFile& file) {
    std::uint64_t arrived = 0;
    try {
      adb_.stream("cd / && cat " + path_ + " 2>/dev/null", [&](std::string_view piece) {
        file.write(piece);
        arrived += piece.size();
      });
    } catch (const AdbFailure&) {
      if (arrived == 0) throw;
    }
    return arrived;
  }

  void let_go_of_file() { keep_file_ = false; }
  std::string how_to_fetch() const {
    return keep_file_ ? "; 'adb pull /" + path_ + "' fetches the whole trace" : "";
  }

 private:
  std::string in_root(const std::string& line) const { return adb_.output_of("cd /; " + line); }
  bool is_running() const {
    return trace::contains(in_root(fmt::format("[ -d proc/{} ] && echo yes", *pid_)), "yes");
  }
  std::string stop_line() const {
    return pid_
               ? fmt::format("kill -TERM {0} 2>/dev/null; while [ -d proc/{0} ]; do sleep 0.1; done; ", *pid_)
               : "";
  }

  const Adb& adb_;
  /// Android lets Perfetto write in no other folder.
  const std::string path_ = fmt::format("data/misc/perfetto-traces/zonetrace-{:08x}", std::random_device()());
  std::optional<int> pid_;
  /// From the end of the recording until it is saved, the phone has the only copy.
  bool keep_file_ = false;
};

std::int64_t lost_events_in(const std::filesystem::path& path) {
  if (std::error_code error; path == "-" || path == "/dev/stdout" || !is_regular_file(path, error)) return 0;
  const auto trace = Trace::load(path);
  if (!trace) return 0;
  const auto rows = trace->query("select count from diagnostic where name = 'lost_events'");
  return rows && !rows->empty() ? rows->at(0, 0).integer() : 0;
}

}  // namespace

Outcome record_with_perfetto(const Phone& phone, const Request& request, TraceFile& file) {
  PerfettoSession perfetto(phone.adb);
  perfetto.start(perfetto_config(phone, request));
  std::optional<Child> command;
  if (!request.command.empty()) command.emplace(request.command, [] {});
  Outcome outcome = run_until_done(request, command, [] { return false; });
  if (!outcome.worth_saving) return outcome;

  try {
    const std::uint64_t size = perfetto.stop(request);
    file.write(remarks_packet(phone.remarks));
    const std::uint64_t arrived = perfetto.fetch(file);
    if (arrived == 0) throw trace::Failure("the phone sent no trace");
    file.commit();
    if (arrived == size) {
      perfetto.let_go_of_file();
    } else {
      request.tell("warning",
                   "the transfer broke off, so the end of the trace is missing" + perfetto.how_to_fetch());
    }
  } catch (const trace::Failure& failure) {
    throw trace::Failure(failure.what() + perfetto.how_to_fetch());
  }
  outcome.lost_events = lost_events_in(request.output);
  if (command && StopSignals::count() > 0) command->ends_within(std::chrono::seconds(1));
  return outcome;
}

}  // namespace zonetrace::record
