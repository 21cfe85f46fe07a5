#include <zlib.h>

#include <algorithm>
#include <new>

#include "trace/import/containers/containers.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

// libarchive reads gzip too, but drops its last 64 KiB from a file that is cut off.
class ZlibStream {
 public:
  ZlibStream(Input input, ContainerReport& report) : input_(std::move(input)), report_(report) {
    constexpr int gzip_or_zlib = MAX_WBITS + 32;
    if (inflateInit2(&zlib_, gzip_or_zlib) != Z_OK) throw std::bad_alloc();
  }
  ~ZlibStream() { inflateEnd(&zlib_); }

  std::size_t read(char* to, std::size_t size) {
    zlib_.next_out = reinterpret_cast<Bytef*>(to);
    zlib_.avail_out = static_cast<uInt>(std::min(size, input_piece_size));
    const uInt room = zlib_.avail_out;
    while (stage_ == Stage::inflating && zlib_.avail_out == room) inflate_some();
    if (zlib_.avail_out != room) return room - zlib_.avail_out;
    return stage_ == Stage::trailing_text ? input_->read(to, size) : 0;
  }

 private:
  enum class Stage { inflating, trailing_text, ended };

  void inflate_some() {
    const std::string_view packed = input_->peek(input_piece_size);
    zlib_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    zlib_.avail_in = static_cast<uInt>(packed.size());
    const int status = inflate(&zlib_, Z_NO_FLUSH);
    input_->skip(packed.size() - zlib_.avail_in);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_STREAM_END) return after_member();
    if (status == Z_OK) return;

    stage_ = Stage::ended;
    report_.cut = status == Z_BUF_ERROR ? "the compressed data stops before its end"
                                        : std::string("the compressed data is damaged (") +
                                              (zlib_.msg != nullptr ? zlib_.msg : "unreadable") + ")";
  }

  void after_member() {
    const std::string_view next = input_->peek(256);
    const auto is_binary = [](char c) { return static_cast<unsigned char>(c) < '\t'; };
    // Android Studio's .ctrace is the output of `atrace -z` many times over (perflib's test file
    // atrace.ctrace, in AOSP's tools/base).
    const auto atrace = find_atrace_z(next);
    if (is_gzip(next) || is_zlib(next)) {
      inflateReset(&zlib_);
    } else if (atrace && std::none_of(next.begin(), next.begin() + static_cast<std::ptrdiff_t>(atrace->start),
                                      is_binary)) {
      input_->skip(atrace->start);
      inflateReset(&zlib_);
    } else if (std::none_of(next.begin(), next.end(), is_binary)) {
      stage_ = Stage::trailing_text;
    } else {
      // Padding, or what is left of an older and longer file.
      stage_ = Stage::ended;
      if (next.find_first_not_of('\0') != std::string_view::npos) {
        report_.skipped_members.emplace_back("binary data after the compressed stream");
      }
    }
  }

  Input input_;
  ContainerReport& report_;
  z_stream zlib_{};
  Stage stage_ = Stage::inflating;
};

}  // namespace

bool is_zlib(std::string_view head) {
  return head.starts_with("\x78\x9c") || head.starts_with("\x78\xda") || head.starts_with("\x78\x01");
}

std::optional<AtraceZ> find_atrace_z(std::string_view head) {
  constexpr std::string_view label = "trace:";
  for (std::size_t at = find_any_case(head, label); at != npos; at = find_any_case(head, label, at + 1)) {
    const std::string_view rest = head.substr(at + label.size());
    for (const std::string_view line_end : {"\n", "\r\n", "\r\r\n"}) {
      if (rest.starts_with(line_end) && is_zlib(rest.substr(line_end.size()))) {
        return AtraceZ{at + label.size() + line_end.size(), line_end};
      }
    }
  }
  return std::nullopt;
}

Input inflated(Input input, ContainerReport& report) {
  const auto zlib = std::make_shared<ZlibStream>(std::move(input), report);
  return stream_of(std::bind_front(&ZlibStream::read, zlib));
}

}  // namespace zonetrace::trace
