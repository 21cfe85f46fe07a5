#include <fmt/core.h>

#include <random>

#include "runtime/cpu/words.hpp"
#include "runtime/files/output_checks.hpp"
#include "trace/model/words.hpp"
#include "trace/record/packets.hpp"
#include "trace/record/perfetto_config.hpp"
#include "trace/record/phone.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::record {
namespace {

/// Perfetto takes a larger size for this one, and says so only in the phone's log (kMaxPerCpuBufferSizeKb in
/// ftrace_config_muxer.cc). Releases that have `buffer_size_lower_bound`, from Android 15 on, have no such
/// cap.
void require_possible_buffer(const Phone& phone, const Request& request) {
  constexpr int android_15 = 35;
  if (phone.api_level >= android_15 || request.buffer_kb.value_or(0) <= 64 << 10) return;
  throw trace::Failure(
      "--buffer: this phone's Perfetto allows 64MB for each CPU at most, which it empties as it records; "
      "--atrace takes more",
      ErrorKind::bad_argument);
}

/// Before Android 13, Perfetto records no kernel event if it finds `tracing_on` set, as an atrace that was
/// never stopped leaves it ("ftrace in use by non-Perfetto" in ftrace_config_muxer.cc).
void release_ftrace(const Phone& phone, const Request& request) {
  constexpr int android_13 = 33;
  if (phone.api_level >= android_13) return;
  const std::string found = phone.adb.output_of(
      "cd / && grep -ls 1 sys/kernel/tracing/tracing_on sys/kernel/debug/tracing/tracing_on");
  if (!trace::contains(found, "tracing_on")) return;
  // Another session of Perfetto's own may have set it. That one shares ftrace, and must not be broken.
  const std::string state = phone.adb.output_of("perfetto --query");
  if (trace::contains(state, "num_sessions_started: ") && !trace::contains(state, "num_sessions_started: 0"))
    return;
  const std::string said = phone.adb.output_of(
      "cd / && for f in sys/kernel/tracing/tracing_on sys/kernel/debug/tracing/tracing_on; do "
      "grep -qs 1 $f && echo 0 > $f; done");
  if (!trace::trim(said).empty()) {
    throw trace::Failure("the phone's kernel is already tracing, and that cannot be switched off (" +
                         cpu::single_spaced(said) + "); restart the phone, or try --atrace");
  }
  request.tell("note", "the phone's kernel had been left tracing; that is now switched off");
}

/// Perfetto on the phone, which is stopped and leaves no file even if the recording fails.
class PerfettoSession {
 public:
  explicit PerfettoSession(const Adb& adb) : adb_(adb) {}
  PerfettoSession(const PerfettoSession&) = delete;
  PerfettoSession& operator=(const PerfettoSession&) = delete;
  ~PerfettoSession() {
    if (!keep_file_ && !removed_) remove_file();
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

  /// Gives the bytes that arrived in whole packets.
  std::uint64_t fetch(TraceFile& file, bool keep_arguments) {
    std::uint64_t arrived = 0;
    std::string pending;
    try {
      adb_.stream("cd / && cat " + path_ + " 2>/dev/null", [&](std::string_view piece) {
        file.write(take_packets(pending.append(piece), keep_arguments));
        arrived += piece.size();
      });
    } catch (const AdbFailure&) {
      if (arrived == 0) throw;
    }
    return arrived - pending.size();
  }

  void remove_file() {
    keep_file_ = false;
    removed_ = true;
    (void)trace::without_throwing<std::string>([this] { return in_root(stop_line() + "rm -f " + path_); });
  }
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
  bool removed_ = false;
};

std::int64_t lost_events_in(const std::filesystem::path& path) {
  if (std::error_code error; files::names_stdout(path.string()) || !is_regular_file(path, error)) return 0;
  const auto trace = Trace::load(path);
  if (!trace) return 0;
  const auto rows = trace->query("select count from diagnostic where name = 'lost_events'");
  return rows && !rows->empty() ? rows->at(0, 0).integer() : 0;
}

}  // namespace

Outcome record_with_perfetto(const Phone& phone, const Request& request, TraceFile& file) {
  require_possible_buffer(phone, request);
  file.begin(TraceFile::Kind::protobuf, "", phone.annotations);
  release_ftrace(phone, request);
  PerfettoSession perfetto(phone.adb);
  perfetto.start(perfetto_config(phone, request));
  const auto fetch = [&] {
    const std::uint64_t size = perfetto.stop(request);
    const bool whole = perfetto.fetch(file, request.keep_arguments) == size;
    if (whole) {
      file.sync();
      perfetto.remove_file();
    } else {
      request.tell("warning",
                   "the transfer broke off, so the end of the trace is missing" + perfetto.how_to_fetch());
    }
    return whole;
  };
  try {
    Outcome outcome = wait_and_save(phone, request, file, fetch);
    outcome.lost_events = lost_events_in(outcome.saved_to);
    return outcome;
  } catch (const trace::Failure& failure) {
    throw trace::Failure(failure.what() + perfetto.how_to_fetch());
  }
}

}  // namespace zonetrace::record
