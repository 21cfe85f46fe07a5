#pragma once

#include <set>
#include <string>

#include "trace/record/adb.hpp"
#include "trace/record/record.hpp"
#include "trace/record/trace_file.hpp"

// The two ways to record a phone. Both throw trace::Failure.
namespace zonetrace::record {

struct Phone {
  Adb adb;
  int api_level = 0;
  /// Those of atrace's that are to be recorded.
  std::set<std::string> categories;
  /// The `# zonetrace` lines that describe it.
  std::string annotations;
  bool uses_perfetto = false;
};

/// What runs on the phone stops by itself after this, in case nobody is left to stop it.
inline std::chrono::milliseconds longest_on_phone(const Request& request) {
  using namespace std::chrono_literals;
  return std::chrono::duration_cast<std::chrono::milliseconds>(
      request.duration ? std::min<std::chrono::nanoseconds>(*request.duration, 23h) + 1min : 1h);
}

/// Waits for the request's command, its time or a signal, and then saves what `fetch` writes. That ends the
/// tracing, and says whether all arrived. If the recorder is killed as it waits, another process calls
/// `fetch`: the phone has the only copy, and would go on tracing.
Outcome wait_and_save(const Phone& phone, const Request& request, TraceFile& file,
                      const std::function<bool()>& fetch);

Outcome record_with_atrace(const Phone& phone, const Request& request, TraceFile& file);
Outcome record_with_perfetto(const Phone& phone, const Request& request, TraceFile& file);

}  // namespace zonetrace::record
