#include <iconv.h>

#include <cerrno>

#include "trace/import/containers/containers.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {
namespace {

class Utf16Stream final : public PieceStream {
 public:
  Utf16Stream(Input input, ContainerReport& report)
      : input_(std::move(input)), report_(report), converter_(iconv_open("UTF-8", "UTF-16")) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) throw Failure("this system cannot convert UTF-16");
  }
  ~Utf16Stream() override { iconv_close(converter_); }

 private:
  bool produce(std::string& out) override {
    const std::string_view wide = input_->peek(input_piece_size);
    out.resize(wide.size() * 2);
    char* from = const_cast<char*>(wide.data());
    char* to = out.data();
    std::size_t unread = wide.size();
    std::size_t room = out.size();
    const bool stopped = iconv(converter_, &from, &unread, &to, &room) == static_cast<std::size_t>(-1);
    if (stopped && unread == wide.size()) {
      report_.cut =
          errno == EILSEQ ? "the UTF-16 text is damaged" : "the UTF-16 text stops inside a character";
    }
    out.resize(out.size() - room);
    input_->skip(wide.size() - unread);
    return unread != wide.size();
  }

  Input input_;
  ContainerReport& report_;
  iconv_t converter_;
};

class LineEndStream final : public PieceStream {
 public:
  LineEndStream(Input input, std::string line_end)
      : input_(std::move(input)), line_end_(std::move(line_end)) {}

 private:
  bool produce(std::string& out) override {
    const std::string_view piece = input_->peek(input_piece_size);
    // A line end may straddle two pieces, so the last bytes wait for the next.
    const std::size_t safe = piece.size() < input_piece_size ? piece.size() : piece.size() - line_end_.size();
    std::size_t at = 0;
    while (at < safe) {
      const std::size_t end = std::min(piece.find(line_end_, at), safe);
      out += piece.substr(at, end - at);
      at = end;
      if (end == safe) break;
      out += '\n';
      at += line_end_.size();
    }
    input_->skip(at);
    return !piece.empty();
  }

  Input input_;
  std::string line_end_;
};

}  // namespace

Input from_utf16(Input input, ContainerReport& report) {
  return std::make_unique<PeekStream>(std::make_unique<Utf16Stream>(std::move(input), report));
}

Input with_line_feeds(Input input, std::string line_end) {
  return std::make_unique<PeekStream>(std::make_unique<LineEndStream>(std::move(input), std::move(line_end)));
}

}  // namespace zonetrace::trace
