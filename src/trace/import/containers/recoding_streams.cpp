#include <iconv.h>

#include <cerrno>

#include "trace/import/containers/containers.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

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

class UndecoratedStream final : public PieceStream {
 public:
  explicit UndecoratedStream(Input input) : input_(std::move(input)) {}

 private:
  bool produce(std::string& out) override {
    constexpr std::size_t longest_code = 32;
    const std::string_view piece = input_->peek(input_piece_size);
    std::string_view rest = piece;
    while (rest.size() > (piece.size() < input_piece_size ? 0 : longest_code)) {
      const std::size_t code_end = rest.starts_with("\x1b[")
                                       ? rest.substr(0, longest_code).find_first_not_of("0123456789;?", 2)
                                       : npos;
      if (code_end != npos && !is_blank(rest[code_end])) {
        rest.remove_prefix(code_end + 1);
      } else if (skip_prefix(rest, "\xc2\xa0")) {
        out += ' ';
      } else {
        out += rest.front();
        rest.remove_prefix(1);
      }
    }
    input_->skip(piece.size() - rest.size());
    return !piece.empty();
  }

  Input input_;
};

}  // namespace

Input without_decoration(Input input) { return peekable<UndecoratedStream>(std::move(input)); }

Input from_utf16(Input input, ContainerReport& report) {
  return peekable<Utf16Stream>(std::move(input), report);
}

Input with_line_feeds(Input input, std::string line_end) {
  return peekable<LineEndStream>(std::move(input), std::move(line_end));
}

}  // namespace zonetrace::trace
