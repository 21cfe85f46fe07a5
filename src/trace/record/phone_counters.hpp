#pragma once

#include <optional>
#include <string>

#include "trace/record/phone.hpp"

namespace zonetrace::record {

/// Comes before the tracing starts. Throws trace::Failure unless the phone has a probe that takes the
/// request's counters.
void require_probe(const Adb& adb, const Request& request);

/// `zonetrace-probe` on the phone, which samples the request's counters into a file there. It is stopped and
/// leaves no file even if the recording fails.
class PhoneCounters {
 public:
  /// The tracing has started, and so has chosen its clock. Does nothing if there are no counters.
  PhoneCounters(const Phone& phone, const Request& request);
  PhoneCounters(const PhoneCounters&) = delete;
  PhoneCounters& operator=(const PhoneCounters&) = delete;
  ~PhoneCounters() { stop(); }

  /// Gives the `# zonetrace` lines. A failure here is a warning, since the trace is still worth having.
  std::string stop();

 private:
  const Adb& adb_;
  const Request& request_;
  std::string path_;
  std::optional<int> pid_;
};

}  // namespace zonetrace::record
