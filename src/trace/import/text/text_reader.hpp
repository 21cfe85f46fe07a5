#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "trace/import/containers/byte_stream.hpp"
#include "trace/import/containers/input_file.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace {

struct TextSettings {
  std::size_t workers = 1;
  /// With its batch of events, a window fits a core's own cache.
  std::size_t window_size = 256 << 10;
  std::uint64_t size_limit = 0;
  /// Told how many bytes of text have been read.
  std::function<void(std::uint64_t)> progress;
};

/// Reads ftrace text. `plain_file` is given if the stream is that file's own bytes, which are then read in
/// place.
std::unique_ptr<Model> read_text(Input text, std::shared_ptr<const InputFile> plain_file,
                                 const ContainerReport& containers, const TextSettings& settings);

}  // namespace zonetrace::trace
