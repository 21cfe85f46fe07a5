// Each input is a file as a user would give it, so `zonetrace summary` shows a finding too.

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "fuzz/model_checks.hpp"
#include "fuzz/target.hpp"
#include "fuzz/uses.hpp"
#include "trace/import/load.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/trace_access.hpp"

namespace zonetrace::fuzz {
namespace {

/// Low, so that a small input that unpacks to much is refused before it looks like a hang.
constexpr std::uint64_t most_unpacked = 1 << 20;

Result<Trace> load_bytes(std::string_view input) {
  return Trace::from_bytes(std::string(input), {.threads = 1, .max_unpacked_bytes = most_unpacked});
}

/// The other way through the readers: in place, in short windows, on two threads.
Result<Trace> load_as_file(std::string_view input) {
  const auto path = std::filesystem::temp_directory_path() / ("zonetrace-fuzz-" + std::to_string(getpid()));
  std::ofstream(path, std::ios::binary) << input;
  const auto file = std::make_shared<trace::InputFile>(path);
  std::filesystem::remove(path);
  return trace::without_throwing<Trace>([&] {
    const LoadOptions options{.threads = 2, .max_unpacked_bytes = most_unpacked};
    return trace::trace_of(trace::load_model(trace::stream_of(file), file, options, 500));
  });
}

void read_trace(std::string_view input) {
  const Result<Trace> trace = load_bytes(input);
  if (trace) {
    check_columns(*trace::model_of(*trace));
    check_structure(*trace::model_of(*trace));
    use_trace(*trace, input);
  } else {
    require(!trace.error().message.empty(), "a refusal says why");
  }
  if (!is_turn_of("as a file", 16, input)) return;
  const Result<Trace> again = load_as_file(input);
  require_same(again ? cells_of(*again) : "refused", trace ? cells_of(*trace) : "refused",
               "the tables do not depend on how a trace is read");
}

/// Keeps a fuzzer from drifting to another target's format.
template <const trace::Format&... formats>
void read_trace_in(std::string_view input) {
  if ((formats.recognises(input.substr(0, trace::head_size)) || ...)) read_trace(input);
}

/// What is inside is left to the other targets.
void read_containers(std::string_view input) {
  if (const Result<Trace> trace = load_bytes(input)) check_columns(*trace::model_of(*trace));
}

const Registration text_lines("text", {read_trace});
const Registration containers("containers", {read_containers});
const Registration perfetto("perfetto", {read_trace_in<trace::perfetto_format>});
const Registration chrome("chrome", {read_trace_in<trace::chrome_json_format>});
const Registration trace_dat("trace_dat", {read_trace_in<trace::trace_dat_format>});
const Registration logcat("logcat", {read_trace_in<trace::logcat_format, trace::bugreport_format>});
const Registration method_trace("method_trace", {read_trace_in<trace::method_trace_format>});
const Registration call_stacks("call_stacks",
                               {read_trace_in<trace::perf_script_format, trace::function_graph_format>});

}  // namespace
}  // namespace zonetrace::fuzz
