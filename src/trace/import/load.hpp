#pragma once

#include <memory>
#include <string>

#include "trace/import/common/format.hpp"
#include "trace/import/containers/input_file.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// One thread builds the tables, and keeps up with about this many parsers.
inline constexpr std::size_t most_useful_workers = 8;

/// Reads a trace from its bytes. `file` is where they come from, if they come from one. Throws Failure.
/// Tests pass a small `window_size`, to cut a trace in many places.
std::unique_ptr<Model> load_model(Input input, const std::shared_ptr<const InputFile>& file,
                                  const LoadOptions& options,
                                  std::size_t window_size = ReadSettings().window_size);

/// Takes off all that any file can be wrapped in: compression, archives, UTF-16, a byte order mark. Of an
/// archive it gives the first member that may be a trace, unless the report names another.
Input unwrap(Input input, ContainerReport& report);

/// The format of the bytes that unwrap() gives, or null.
const Format* find_format(std::string_view head);

/// load_model() after unwrap(), which began the report.
std::unique_ptr<Model> read_model(Input input, ContainerReport& containers,
                                  const std::shared_ptr<const InputFile>& file, const LoadOptions& options,
                                  std::size_t window_size = ReadSettings().window_size);

/// What read_model() says of the containers and of an archive's other members, and how to take the latter
/// back.
void report_containers(const ContainerReport& containers, Model& model);
void forget_other_members(Model& model);

/// read_model(), or a function that builds on it.
using ModelReader = std::unique_ptr<Model> (*)(Input, ContainerReport&,
                                               const std::shared_ptr<const InputFile>&, const LoadOptions&);

/// The whole of a small text file, or of standard input for "-", out of the containers that a trace may have.
Result<std::string> read_text_file(const std::string& path, std::size_t size_limit = 64 << 20);

}  // namespace zonetrace::trace
