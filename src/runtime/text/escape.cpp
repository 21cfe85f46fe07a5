#include "runtime/text/escape.hpp"

namespace zonetrace::text {
namespace {

void append_hex_byte(std::string& out, unsigned byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  out += digits[byte >> 4 & 15];
  out += digits[byte & 15];
}

bool is_control(char32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }

bool reorders_text(char32_t code) {
  return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/// Moves the leading ASCII that needs no escape from `text` to `out`.
template <bool json>
void move_plain_prefix(std::string& out, std::string_view& text) {
  const auto is_plain = [](char c) {
    return static_cast<unsigned char>(c - ' ') <= '~' - ' ' && !(json && (c == '"' || c == '\\'));
  };
  const std::size_t size = count_leading(text, is_plain);
  out.append(text.data(), size);
  text.remove_prefix(size);
}

}  // namespace

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1, true};
  const Character stray{lead, 1, false};
  const std::size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < size) return stray;
  char32_t code = lead & (0x7fU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xc0) != 0x80) return stray;
    code = code << 6 | (next & 0x3fU);
  }
  constexpr char32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  if (code < smallest[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return stray;
  return {code, size, true};
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  for (move_plain_prefix<true>(out, text); !text.empty(); move_plain_prefix<true>(out, text)) {
    const Character c = first_character(text);
    if (!c.valid) {
      out += "\\ufffd";
    } else if (c.code == '"' || c.code == '\\') {
      out += '\\';
      out += text[0];
    } else if (is_control(c.code)) {
      out += "\\u00";
      append_hex_byte(out, c.code);
    } else {
      out += text.substr(0, c.size);
    }
    text.remove_prefix(c.size);
  }
  out += '"';
}

void append_printable(std::string& out, std::string_view text) {
  for (move_plain_prefix<false>(out, text); !text.empty(); move_plain_prefix<false>(out, text)) {
    const Character c = first_character(text);
    const std::string_view bytes = text.substr(0, c.size);
    if (c.valid && !is_control(c.code) && !reorders_text(c.code)) {
      out += bytes;
    } else {
      for (const char byte : bytes) {
        out += "\\x";
        append_hex_byte(out, static_cast<unsigned char>(byte));
      }
    }
    text.remove_prefix(c.size);
  }
}

std::string printable(std::string_view text) {
  std::string out;
  append_printable(out, text);
  return out;
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  for (;;) {
    const std::size_t plain =
        count_leading(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
    valid += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return valid;
    const Character character = first_character(text);
    valid += character.valid ? text.substr(0, character.size) : "\xef\xbf\xbd";
    text.remove_prefix(character.size);
  }
}

std::string printable_lines(std::string_view text) {
  std::string out;
  for (move_plain_prefix<false>(out, text); !text.empty(); move_plain_prefix<false>(out, text)) {
    const Character c = first_character(text);
    if (c.code == '\n' || c.code == '\t') {
      out += text[0];
    } else if (c.size > 1 && (is_control(c.code) || reorders_text(c.code))) {
      out += "\\u";
      append_hex_byte(out, c.code >> 8);
      append_hex_byte(out, c.code);
    } else {
      append_printable(out, text.substr(0, c.size));
    }
    text.remove_prefix(c.size);
  }
  return out;
}

}  // namespace zonetrace::text
