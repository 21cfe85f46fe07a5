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
};

/// After unwrap(): the format that takes these bytes as they are, or null for lines of text.
const Format* whole_file_format(std::string_view head);

/// After plain_text(): the format of these lines, or null for ftrace text.
const Format* text_format(std::string_view head);

/// Adds the diagnostic `truncated`, unless `why` is empty.
void report_cut(Model& model, const std::string& why);

extern const Format page_format;
extern const Format perfetto_format;
extern const Format trace_dat_format;
extern const Format chrome_json_format;
extern const Format function_graph_format;
extern const Format perf_script_format;

}  // namespace zonetrace::trace
