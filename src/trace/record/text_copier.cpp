#include "trace/record/text_copier.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <new>

namespace zonetrace::record {

struct TextCopier::Piece {
  /// Where in the file it belongs.
  std::int64_t position = 0;
  /// Zeros follow the text, because the process may die before it learns how much it read.
  char text[64 << 10] = {};
};

TextCopier::TextCopier(Instance& instance, TraceFile& file) : instance_(instance), file_(file) {
  void* shared = mmap(nullptr, sizeof(Piece), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc();  // NOLINT(*-int-to-ptr)
  piece_ = new (shared) Piece{.position = file.position().value_or(0)};
}

TextCopier::~TextCopier() { munmap(piece_, sizeof(Piece)); }

bool TextCopier::copy_some() {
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

void TextCopier::copy_rest() {
  instance_.set("tracing_on", "0");
  while (copy_some()) continue;
}

void TextCopier::take_over() {
  if (const std::string_view text = piece_->text; !text.empty()) {
    // A pipe does not tell how much it took. To go on could leave a hole that nothing marks.
    const auto position = file_.position();
    if (!position) return;
    file_.write(text.substr(std::min(static_cast<std::size_t>(*position - piece_->position), text.size())));
  }
  copy_rest();
}

}  // namespace zonetrace::record
