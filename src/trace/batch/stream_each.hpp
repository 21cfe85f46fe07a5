#pragma once

#include "zonetrace/batch.hpp"

namespace zonetrace::batching {

struct AnswerPiece {
  /// The first piece of a file has its warnings, and the last its notes or its error.
  BatchAnswer answer;
  bool is_last = true;
};

/// As query_each(). With a `limit`, a file's rows come in pieces while its query runs, and after that many
/// rows in all, no more is read.
Result<void> stream_each(const std::vector<std::string>& paths, std::string_view sql,
                         const BatchOptions& options, std::optional<std::uint64_t> limit,
                         const std::function<Result<void>(AnswerPiece)>& take);

}  // namespace zonetrace::batching
