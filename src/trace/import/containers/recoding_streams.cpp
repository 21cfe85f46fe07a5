#include <iconv.h>

#include <cerrno>

#include "trace/import/containers/containers.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// `step` takes some bytes from the front of a text, and appends what they become. What it looks for may
/// straddle two pieces, so the last `lookahead` bytes of one wait for the next.
template <class Step>
Input rewritten(Input input, std::size_t lookahead, Step step) {
  return stream_of_pieces([input = std::move(input), lookahead, step](std::string& out) {
    const std::string_view piece = input->peek(input_piece_size);
    std::string_view rest = piece;
    while (rest.size() > (piece.size() < input_piece_size ? 0 : lookahead)) step(rest, out);
    input->skip(piece.size() - rest.size());
    return !piece.empty();
  });
}

}  // namespace

Input from_utf16(Input input, ContainerReport& report) {
  iconv_t opened = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(opened) == -1) throw Failure("this system cannot convert UTF-16");
  const std::shared_ptr<std::remove_pointer_t<iconv_t>> converter(opened, iconv_close);
  return stream_of_pieces([input = std::move(input), converter, &report](std::string& out) {
    const std::string_view wide = input->peek(input_piece_size);
    out.resize(wide.size() * 2);
    char* from = const_cast<char*>(wide.data());
    char* to = out.data();
    std::size_t unread = wide.size();
    std::size_t room = out.size();
    const bool stopped = iconv(converter.get(), &from, &unread, &to, &room) == static_cast<std::size_t>(-1);
    if (stopped && unread == wide.size()) {
      report.cut =
          errno == EILSEQ ? "the UTF-16 text is damaged" : "the UTF-16 text stops inside a character";
    }
    out.resize(out.size() - room);
    input->skip(wide.size() - unread);
    return unread != wide.size();
  });
}

Input with_line_feeds(Input input, std::string_view line_end) {
  return rewritten(std::move(input), line_end.size(), [line_end](std::string_view& rest, std::string& out) {
    if (skip_prefix(rest, line_end)) return out.push_back('\n');
    const std::string_view plain = rest.substr(0, rest.find(line_end.front(), 1));
    out += plain;
    rest.remove_prefix(plain.size());
  });
}

Input without_decoration(Input input) {
  constexpr std::size_t longest_code = 32;
  return rewritten(std::move(input), longest_code, [](std::string_view& rest, std::string& out) {
    const std::size_t code_end =
        rest.starts_with("\x1b[") ? rest.substr(0, longest_code).find_first_not_of("0123456789;?", 2) : npos;
    if (code_end != npos && !is_blank(rest[code_end])) {
      rest.remove_prefix(code_end + 1);
    } else if (skip_prefix(rest, "\xc2\xa0")) {
      out += ' ';
    } else {
      out += rest.front();
      rest.remove_prefix(1);
    }
  });
}

}  // namespace zonetrace::trace
