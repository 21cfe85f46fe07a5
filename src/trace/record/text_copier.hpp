#pragma once

#include "trace/record/instance.hpp"
#include "trace/record/trace_file.hpp"

namespace zonetrace::record {

/// Moves the kernel's text into the file. The kernel gives each line only once, so the piece that is on its
/// way lies in memory that a Watchdog shares. Throws trace::Failure.
class TextCopier {
 public:
  /// Nothing else may write to the file until the copying is over.
  TextCopier(Instance& instance, TraceFile& file);
  TextCopier(const TextCopier&) = delete;
  TextCopier& operator=(const TextCopier&) = delete;
  ~TextCopier();

  /// True if text is left after a while. It never waits, which would make every event wake the recorder.
  bool copy_some();
  /// Ends the tracing.
  void copy_rest();
  /// As copy_rest(), in the place of a process that died at any point of copy_some().
  void take_over();

 private:
  struct Piece;

  Instance& instance_;
  TraceFile& file_;
  Piece* piece_;
};

}  // namespace zonetrace::record
