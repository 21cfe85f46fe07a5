#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "trace/import/containers/byte_stream.hpp"
#include "trace/import/text/stored_text.hpp"
#include "trace/import/text/window_parser.hpp"

namespace zonetrace::trace {

/// One thread's reused buffer, and the window that it holds.
struct WindowBuffer {
  std::string bytes;
  Window window;
};

/// Cuts text into windows of whole lines. A line past the limit ends its window unfinished.
class WindowSource {
 public:
  virtual ~WindowSource() = default;
  /// Takes the next window for this buffer; false at the end. Calls never overlap.
  virtual bool claim(WindowBuffer& buffer) = 0;
  /// Does the rest of the reading, which threads can do at the same time.
  virtual void fill(WindowBuffer&) const {}
};

/// Each window gets the lines that start in its share of the text.
std::unique_ptr<WindowSource> windows_of(const StoredText& text, std::size_t window_size);

/// If the report says that the stream was cut, its unfinished last line is left out.
std::unique_ptr<WindowSource> windows_of(PeekStream& stream, const ContainerReport& report,
                                         std::size_t window_size);

}  // namespace zonetrace::trace
