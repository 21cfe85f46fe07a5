#pragma once

#include <string>

// What the recorder adds to Perfetto's protobuf, and what it takes out.
namespace zonetrace::record {

std::string annotations_packet(const std::string& annotations);

/// Takes the whole packets out of `pending`. Perfetto lists each process with its whole command line, that of
/// an `adb shell` command too, so the arguments are left out unless they are to be kept.
std::string take_packets(std::string& pending, bool keep_arguments);

}  // namespace zonetrace::record
