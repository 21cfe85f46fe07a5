#pragma once

#include <sys/mman.h>
#include <algorithm>
#include <atomic>
#include <new>

#include "trace/record/instance.hpp"
#include "trace/record/trace_file.hpp"

namespace zonetrace::record {

/// Moves the kernel's text into the file. The kernel gives each line only once, so the piece that is on its
/// way lies in memory that a Watchdog shares. Throws trace::Failure.
class TextCopier {
 public:
  /// Nothing else may write to the file until the copying is over.
  TextCopier(Instance& instance, TraceFile& file) : instance_(instance), file_(file) {
    void* shared = mmap(nullptr, sizeof(Piece), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) throw std::bad_alloc();  // NOLINT(*-int-to-ptr)
    piece_ = new (shared) Piece{.position = file.position().value_or(0)};
  }

  TextCopier(const TextCopier&) = delete;
  TextCopier& operator=(const TextCopier&) = delete;
  ~TextCopier() { munmap(piece_, sizeof(Piece)); }

  /// True if text is left after a while. It never waits, which would make every event wake the recorder.
  bool copy_some() {
    for (int pieces = 0; pieces < 1000; ++pieces) {
      const std::string_view text = instance_.take_text({piece_->text, sizeof piece_->text - 1});
      if (text.empty()) return false;
      file_.write(text);
      piece_->text[0] = '\0';
      std::atomic_signal_fence(std::memory_order_seq_cst);
      std::fill_n(piece_->text, text.size(), '\0');
      piece_->position += std::ssize(text);
    }
    return true;
  }

  /// Puts whole lines between the kernel's, which gives only whole ones to a reader with this much room.
  void insert(std::string_view lines) {
    file_.write(lines);
    piece_->position += std::ssize(lines);
  }

  /// Ends the tracing.
  void copy_rest() {
    instance_.set("tracing_on", "0");
    while (copy_some()) continue;
  }

  /// As copy_rest(), in the place of a process that died at any point of copy_some().
  void take_over() {
    if (const std::string_view text = piece_->text; !text.empty()) {
      // A pipe does not tell how much it took. To go on could leave a hole that nothing marks.
      const auto position = file_.position();
      if (!position) return;
      file_.write(text.substr(std::min(static_cast<std::size_t>(*position - piece_->position), text.size())));
    }
    copy_rest();
  }

 private:
  struct Piece {
    /// Where in the file it belongs.
    std::int64_t position = 0;
    /// Zeros follow the text, because the process may die before it learns how much it read.
    char text[64 << 10] = {};
  };

  Instance& instance_;
  TraceFile& file_;
  Piece* piece_;
};

}  // namespace zonetrace::record
