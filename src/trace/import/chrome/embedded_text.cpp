#include <cstring>

#include "trace/import/chrome/chrome_reader.hpp"
#include "trace/import/chrome/json.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::chrome {
namespace {

/// Up to and including the last escape that stands for a line feed.
std::size_t size_of_whole_lines(std::string_view escaped) {
  for (std::size_t end = escaped.size(); end > 0;) {
    const std::size_t last_slash = escaped.rfind('\\', end - 1);
    if (last_slash == npos) break;
    end = escaped.find_last_not_of('\\', last_slash) + 1;
    const bool is_escaped_itself = (last_slash - end) % 2 == 1;
    for (const std::string_view feed : {"\\n", "\\u000a", "\\u000A"}) {
      if (!is_escaped_itself && escaped.substr(last_slash).starts_with(feed)) return last_slash + feed.size();
    }
  }
  return 0;
}

/// One bad escape, such as half a surrogate pair in a thread's name, would leave all lines around it escaped.
void mask_bad_escapes(std::string& json) {
  const auto half_at = [&](std::size_t at) {
    std::string_view escape = std::string_view(json).substr(at, 6);
    return skip_prefix(escape, "\\u") ? to_integer<std::uint16_t>(escape, 16).value_or(0) & 0xfc00 : 0;
  };
  for (std::size_t at = json.find('\\'); at != npos; at = json.find('\\', at + 2)) {
    if (!starts_as_escape(std::string_view(json).substr(at + 1))) {
      json[at] = '?';
    } else if (half_at(at) == 0xd800 && half_at(at + 6) == 0xdc00) {
      at += 6;
    } else if (half_at(at) == 0xd800 || half_at(at) == 0xdc00) {
      json.replace(at, 6, "\\ufffd");
    }
  }
}

}  // namespace

bool read_text_string(PeekStream& input, std::size_t piece_size, TextPieces& pieces) {
  constexpr std::string_view member = R"({"":")";
  // A line of 1 MiB takes six where every byte is escaped.
  constexpr std::size_t longest_escaped_line = 6 << 20;
  JsonFields parser;
  std::string object;
  input.skip(1);
  for (std::size_t wanted = piece_size;;) {
    const std::string_view escaped = input.peek(wanted);
    object.assign(member).append(escaped);
    const Extent extent = extent_of(std::string_view(object).substr(member.size() - 1), false);
    const bool whole = extent.end == Extent::End::whole;
    const std::size_t size = whole ? extent.size - 2 : size_of_whole_lines(escaped);
    if (!whole && size == 0 && escaped.size() < wanted) {
      input.skip(escaped.size());
      return false;
    }
    if (!whole && size == 0) {
      if (wanted > longest_escaped_line)
        throw Failure("a line of its kernel text is longer than the limit of 1 MiB");
      wanted *= 2;
      continue;
    }
    object.resize(member.size() + size);
    mask_bad_escapes(object);
    const std::vector<JsonField>* fields = parser.read(padded(object.append("\"}")));
    if (fields == nullptr) throw Failure("it is JSON, but its kernel text is no valid string");
    if (size > 0) pieces.emplace_back(fields->front().value);
    input.skip(size + (whole ? 1 : 0));
    if (whole) return true;
  }
}

std::string excerpt_of(const TextPieces& pieces, std::string_view wanted) {
  std::string excerpt;
  for (const std::string& piece : pieces) {
    if (&piece == &pieces.front() || &piece == &pieces.back()) {
      excerpt += piece;
    } else if (memmem(piece.data(), piece.size(), wanted.data(), wanted.size()) != nullptr) {
      for (std::string_view rest = piece; !rest.empty();) {
        if (const std::string_view line = take_until(rest, '\n'); contains(line, wanted))
          excerpt.append(line).append("\n");
      }
    }
  }
  return excerpt;
}

}  // namespace zonetrace::trace::chrome
