#pragma once

#include <string>
#include <string_view>

// What the recorder adds to Perfetto's protobuf, and what it takes out.
namespace zonetrace::record {

std::string annotations_packet(const std::string& annotations);

/// Takes a trace in pieces, and gives it back in whole packets.
class PacketFilter {
 public:
  /// Perfetto lists each process with its whole command line, that of an `adb shell` command too.
  explicit PacketFilter(bool keep_arguments) : keep_arguments_(keep_arguments) {}

  std::string take(std::string_view piece);
  /// The bytes that are no whole packet.
  std::string_view rest() const { return pending_; }

 private:
  bool keep_arguments_;
  std::string pending_;
};

}  // namespace zonetrace::record
