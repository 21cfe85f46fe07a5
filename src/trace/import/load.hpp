#pragma once

#include <memory>
#include <string>

#include "trace/import/containers/input_file.hpp"
#include "trace/import/format.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// Reads a trace from its bytes. `file` is where they come from, if they come from one. Throws Failure.
/// Tests pass a small `window_size`, to cut a trace in many places.
std::unique_ptr<Model> load_model(Input input, const std::shared_ptr<const InputFile>& file,
                                  const LoadOptions& options,
                                  std::size_t window_size = ReadSettings().window_size);

/// The same after unwrap(), which began the report.
std::unique_ptr<Model> read_model(Input input, ContainerReport& containers,
                                  const std::shared_ptr<const InputFile>& file, const LoadOptions& options,
                                  std::size_t window_size = ReadSettings().window_size);

}  // namespace zonetrace::trace
