#pragma once

#include <cstdint>
#include <memory>

#include "zonetrace/table.hpp"

// The three structs are laid out as Arrow's C data and stream interfaces prescribe, so no Arrow library is
// needed.
namespace zonetrace::python {

struct ArrowSchema {
  const char *format, *name, *metadata;
  std::int64_t flags, child_count;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* owner;
};

struct ArrowArray {
  std::int64_t length, null_count, offset, buffer_count, child_count;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* owner;
};

struct ArrowStream {
  int (*get_schema)(ArrowStream*, ArrowSchema*);
  int (*get_next)(ArrowStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowStream*);
  void (*release)(ArrowStream*);
  void* owner;
};

/// A table's columns as int64, float64 and large strings. It holds nothing of Python's, so any thread may let
/// it go.
struct ArrowBatch;
Result<std::shared_ptr<const ArrowBatch>> arrow_batch(const Table& table);

/// A stream of that one batch.
ArrowStream arrow_stream(std::shared_ptr<const ArrowBatch> batch);

}  // namespace zonetrace::python
