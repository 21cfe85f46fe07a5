#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "trace/import/containers/byte_stream.hpp"
#include "trace/import/containers/input_file.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace {

struct ReadSettings {
  std::size_t workers = 1;
  /// With its batch of events, a window of text fits a core's own cache.
  std::size_t window_size = 128 << 10;
  /// On what a stream, or data packed within a file, unpacks to.
  SizeLimit size_limit;
  /// Told now and then how many bytes have been read, by one thread at a time. It throws to cancel the load.
  std::function<void(std::uint64_t)> progress = [](std::uint64_t) {};

  void check_unpacked_size(std::uint64_t bytes) const { size_limit.check(bytes); }
};

/// A trace with its containers taken off.
struct TraceBytes {
  Input stream;
  /// Set if the stream is this file's own bytes, which can then be read in place and at any offset.
  std::shared_ptr<const InputFile> plain_file;
  ContainerReport& containers;
  const ReadSettings& settings;
};

/// A reader sets the fact `format`, and reports `containers.cut` with report_cut(). It throws Failure if
/// nothing at all can be read.
struct Format {
  bool (*recognises)(std::string_view head);
  std::unique_ptr<Model> (*read)(TraceBytes bytes);
  /// It is lines of text that people paste, so colour codes and no-break spaces are taken out first.
  bool is_lines = false;
};

#define ZT_FORMAT(name) extern const Format name;
#include "trace/import/common/formats.inc"
#undef ZT_FORMAT

/// Adds the diagnostic `truncated`, unless `why` is empty.
inline void report_cut(Model& model, const std::string& why) {
  model.add_diagnostic(
      {"truncated", why.empty() ? 0 : 1, Harm::answers_may_be_wrong, why,
       "All that is whole before that was read. Copy the file again; from a phone, adb pull is safest."});
}

}  // namespace zonetrace::trace
