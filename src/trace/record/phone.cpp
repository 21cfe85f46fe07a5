#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "runtime/cpu/words.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"
#include "trace/record/adb.hpp"
#include "trace/record/presets.hpp"
#include "trace/record/process.hpp"
#include "trace/record/trace_file.hpp"

namespace zonetrace::record {
namespace {

/// Takes atrace's output in pieces: some words, a line "TRACE:", then one zlib stream.
class Dump {
 public:
  explicit Dump(TraceFile& file) : file_(file) {
    if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
  }
  Dump(const Dump&) = delete;
  Dump& operator=(const Dump&) = delete;
  ~Dump() { inflateEnd(&stream_); }

  void take(std::string_view piece) {
    if (found_) return inflate_piece(piece);
    constexpr std::string_view label = "TRACE:\n";
    const std::size_t at = words_.append(piece).find(label);
    found_ = at != trace::npos;
    if (!found_) return;
    inflate_piece(std::string_view(words_).substr(at + label.size()));
    words_.resize(at);
  }

  bool empty() const { return head_.empty(); }
  bool whole() const { return status_ == Z_STREAM_END; }
  const std::string& words() const { return words_; }

  std::int64_t overwritten_events() const {
    std::string_view head = head_;
    std::string_view counts =
        trace::take_after_last(head, "entries-in-buffer/entries-written: ").value_or("");
    const std::int64_t kept = trace::take_integer<std::uint32_t>(counts).value_or(0);
    trace::skip_prefix(counts, "/");
    return std::max(trace::take_integer<std::int64_t>(counts).value_or(0), kept) - kept;
  }

 private:
  void inflate_piece(std::string_view piece) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
    stream_.avail_in = static_cast<uInt>(piece.size());
    while (status_ == Z_OK) {
      stream_.next_out = reinterpret_cast<Bytef*>(text_.data());
      stream_.avail_out = static_cast<uInt>(text_.size());
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_BUF_ERROR) return;  // it wants the next piece
      status_ = status;
      const std::string_view text(text_.data(), text_.size() - stream_.avail_out);
      head_ += text.substr(0, 1024 - head_.size());
      file_.write(text);
    }
  }

  TraceFile& file_;
  z_stream stream_{};
  int status_ = Z_OK;
  bool found_ = false;
  std::string words_;
  std::string head_;
  std::string text_ = std::string(256 << 10, '\0');
};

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
std::set<std::string> choose_categories(const Adb& adb, const Request& request) {
  const std::string listing = adb.output_of("atrace --list_categories");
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
    if (std::ranges::count(request.presets, preset.name) != 0 && !add_offered(preset.categories))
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

/// Gives the phone's API level.
int write_phone_header(TraceFile& file, const Adb& adb, const Request& request) {
  const std::string output = adb.output_of(
      "getprop ro.product.model; getprop ro.build.fingerprint; getprop ro.build.version.sdk; uname -r "
      "2>/dev/null");
  std::string_view rest = output;
  file.write("TRACE:\n");
  file.write_fact("scope", "system");
  file.write_fact("command", fmt::to_string(fmt::join(request.command, " ")));
  file.write_fact("device", cpu::take_line(rest));
  file.write_fact("build", cpu::take_line(rest));
  const int api_level = trace::to_integer<int>(cpu::take_line(rest)).value_or(0);
  file.write_fact("kernel", cpu::take_line(rest));
  cpu::MemorySource phone(read_cpu_files(adb));
  file.write_cpu_facts(phone);
  return api_level;
}

/// atrace on the phone, which is stopped even if the recording fails.
class Atrace {
 public:
  Atrace(const Adb& adb, std::string options) : adb_(adb), options_(std::move(options)) {}
  Atrace(const Atrace&) = delete;
  Atrace& operator=(const Atrace&) = delete;
  ~Atrace() {
    if (!running_) return;
    (void)trace::without_throwing<std::string>(
        [this] { return adb_.output_of("atrace --async_stop >/dev/null"); });
  }

  // exec-out passes on no exit status, and atrace's is 0 even when it fails.
  void start() {
    running_ = true;
    const std::string said = adb_.output_of("atrace --async_start " + options_);
    if (trace::contains(said, "capturing trace") && !trace::contains(said, "unable to start")) return;
    throw trace::Failure("atrace did not start: " + cpu::single_spaced(said) +
                         "; stop any other tracing on the phone, or try a smaller --buffer");
  }

  // Older releases set everything up again as they stop, and would shrink the buffer without the same
  // options.
  void stop(Dump& dump) {
    running_ = false;
    try {
      adb_.stream("atrace --async_stop -z " + options_, [&](std::string_view piece) { dump.take(piece); });
    } catch (const AdbFailure&) {
      // The phone sends its buffer only once, so what arrived is worth keeping.
      if (dump.empty()) throw;
    }
  }

 private:
  const Adb& adb_;
  std::string options_;
  bool running_ = false;
};

Outcome record_with_atrace(const Request& request) {
  for (const std::string& app : request.apps) require_plain(app, "app's name", "._:-*/@");
  const StopSignals signals;
  TraceFile file(request.output);
  const Adb adb(request.device);
  std::string options = fmt::format("-b {}", request.buffer_kb.value_or(16384));
  if (!request.apps.empty()) options += fmt::format(" -a '{}'", fmt::join(request.apps, ","));
  for (const std::string& category : choose_categories(adb, request)) {
    require_plain(category, "category", "_");
    options += " " + category;
  }
  const int api_level = write_phone_header(file, adb, request);

  Atrace atrace(adb, options);
  atrace.start();
  std::optional<Child> command;
  if (!request.command.empty()) command.emplace(request.command, [] {});
  Outcome outcome = run_until_done(request, command, [] { return false; });

  Dump dump(file);
  atrace.stop(dump);
  if (dump.empty()) throw trace::Failure("atrace sent no trace: " + cpu::single_spaced(dump.words()));
  outcome.lost_events = dump.overwritten_events();
  if (dump.whole()) {
    constexpr int first_with_toybox_ps = 26;
    const auto listing = trace::without_throwing<std::string>([&] {
      return adb.output_of(
          api_level < first_with_toybox_ps
              ? "ps -t 2>/dev/null"
              : "ps -A -o USER,PID,PPID,NAME 2>/dev/null; ps -AT -o USER,PID,TID,CMD 2>/dev/null");
    });
    if (listing) file.write("PROCESS DUMP\n" + *listing);
    if (!listing) request.tell("warning", "the trace has no full process names: " + listing.error().message);
  } else {
    request.tell("warning", "the transfer broke off, so the end of the trace is missing; check the cable");
  }
  if (outcome.worth_saving) file.commit();
  if (command && StopSignals::count() > 0) command->ends_within(std::chrono::seconds(1));
  return outcome;
}

}  // namespace

Result<Outcome> record_phone(const Request& request) {
  return trace::without_throwing<Outcome>([&] { return record_with_atrace(request); });
}

}  // namespace zonetrace::record
