#pragma once

#include <string>

#include "zonetrace/trace.hpp"

namespace zonetrace::cli {

/// The summary as a person reads it.
Result<void> write_summary_page(const Summary& summary, const std::string& path, const WriteOptions& options,
                                const TextSink& sink);

}  // namespace zonetrace::cli
