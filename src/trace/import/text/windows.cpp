#include "trace/import/text/windows.hpp"

#include <algorithm>

#include "trace/import/text/scan.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

void make_room(std::string& bytes, std::size_t size) {
  if (bytes.size() < size + scan::padding) bytes.resize(size + scan::padding);
}

/// The parser looks one byte past a line, so the last one is always followed by a blank.
void set_window(WindowBuffer& buffer, std::size_t start, std::size_t end, std::uint64_t offset) {
  make_room(buffer.bytes, end);
  buffer.bytes[end] = ' ';
  buffer.window = {std::string_view(buffer.bytes).substr(start, end - start), offset};
}

class StoredWindows final : public WindowSource {
 public:
  StoredWindows(const StoredText& text, std::size_t window_size) : text_(text), window_size_(window_size) {}

  bool claim(WindowBuffer& buffer) override {
    buffer.window.offset = std::exchange(next_, next_ + window_size_);
    return buffer.window.offset < text_.size();
  }

  void fill(WindowBuffer& buffer) const override {
    // The byte before the share says whether a line starts right at it.
    const std::uint64_t share = buffer.window.offset;
    const std::uint64_t base = share == 0 ? 0 : share - 1;
    const std::size_t last_own = share + window_size_ - 1 - base;
    std::size_t skew = 0;
    std::string_view read;
    std::size_t end = npos;
    for (std::size_t beyond = 1024; end == npos; beyond *= 8) {
      const std::size_t size = std::min<std::uint64_t>(last_own + beyond, text_.size() - base);
      make_room(buffer.bytes, size + page);
      // Some CPUs copy several times faster between the same places in two pages.
      if (read.empty()) skew = (base - reinterpret_cast<std::uintptr_t>(buffer.bytes.data())) % page;
      text_.copy(base + read.size(), buffer.bytes.data() + skew + read.size(), size - read.size());
      read = std::string_view(buffer.bytes).substr(skew, size);
      if (const std::size_t feed = read.find('\n', last_own); feed != npos) {
        end = feed + 1;
      } else if (base + size == text_.size() || beyond > line_size_limit + 1) {
        end = size;
      }
    }
    const std::size_t start = share == 0 ? 0 : std::min(read.find('\n'), end - 1) + 1;
    set_window(buffer, skew + start, skew + end, base + start);
  }

 private:
  static constexpr std::size_t page = 4096;

  const StoredText& text_;
  const std::size_t window_size_;
  std::uint64_t next_ = 0;
};

class StreamWindows final : public WindowSource {
 public:
  StreamWindows(PeekStream& stream, const ContainerReport& report, std::size_t window_size)
      : stream_(stream), report_(report), window_size_(window_size) {}

  bool claim(WindowBuffer& buffer) override {
    make_room(buffer.bytes, unfinished_.size());
    std::size_t filled = unfinished_.copy(buffer.bytes.data(), unfinished_.size());
    std::size_t end = 0;
    do {
      filled = read_more(buffer.bytes, filled, std::max(window_size_, filled * 2));
      end = std::string_view(buffer.bytes).substr(0, filled).rfind('\n') + 1;
    } while (end == 0 && !ended_ && filled <= line_size_limit);
    if (ended_ ? report_.cut.empty() : end == 0) end = filled;

    unfinished_.assign(buffer.bytes, end, ended_ ? 0 : filled - end);
    set_window(buffer, 0, end, std::exchange(offset_, offset_ + end));
    return end != 0;
  }

 private:
  std::size_t read_more(std::string& bytes, std::size_t filled, std::size_t wanted) {
    make_room(bytes, wanted);
    while (filled < wanted && !ended_) {
      const std::size_t got = stream_.read(bytes.data() + filled, wanted - filled);
      ended_ = got == 0;
      filled += got;
    }
    return filled;
  }

  PeekStream& stream_;
  const ContainerReport& report_;
  const std::size_t window_size_;
  std::string unfinished_;
  std::uint64_t offset_ = 0;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<WindowSource> windows_of(const StoredText& text, std::size_t window_size) {
  return std::make_unique<StoredWindows>(text, window_size);
}

std::unique_ptr<WindowSource> windows_of(PeekStream& stream, const ContainerReport& report,
                                         std::size_t window_size) {
  return std::make_unique<StreamWindows>(stream, report, window_size);
}

}  // namespace zonetrace::trace
