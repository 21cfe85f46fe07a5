#pragma once

#include <memory>

#include "trace/export/merge/alignment.hpp"
#include "trace/import/load.hpp"

namespace zonetrace::trace::exporting {

/// The source whose clock the others join: the one with the kernel's events, or else the first.
std::size_t base_of(std::span<const MergeSource> sources);

/// Replays all the sources through one builder. Throws Failure if nothing ties one of them to the others.
std::unique_ptr<Model> merge_models(std::span<const MergeSource> sources);

/// As read_model(), but the other members of an archive in a file join its trace if their clocks say that
/// they are of the same recording.
std::unique_ptr<Model> read_recording(Input input, ContainerReport& containers,
                                      const std::shared_ptr<const InputFile>& file,
                                      const LoadOptions& options);

}  // namespace zonetrace::trace::exporting
