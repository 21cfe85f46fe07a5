#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "trace/model/failure.hpp"

namespace zonetrace::record {

/// adb itself failed or fell silent, perhaps after it had passed on some output.
struct AdbFailure : trace::Failure {
  using Failure::Failure;
};

/// One phone, reached through the adb in PATH. Throws a trace::Failure that says what to do.
struct Adb {
  using Sink = std::function<void(std::string_view)>;

  std::string serial;

  /// Runs a line in the phone's shell. Its output and errors arrive as one stream, byte for byte.
  void stream(const std::string& line, const Sink& sink) const;
  std::string output_of(const std::string& line) const;
};

/// Without `serial` or ANDROID_SERIAL, there must be exactly one device.
Adb choose_phone(std::optional<std::string> serial);

}  // namespace zonetrace::record
