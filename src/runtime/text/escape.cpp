#include "runtime/text/escape.hpp"

namespace zonetrace::text {
namespace {

void append_hex_byte(std::string& out, std::string_view prefix, unsigned byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  out += prefix;
  out += digits[byte >> 4 & 15];
  out += digits[byte & 15];
}

bool is_control(char32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }

bool reorders_text(char32_t code) {
  return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

constexpr auto is_printable_ascii = [](char c) { return static_cast<unsigned char>(c - ' ') <= '~' - ' '; };

/// Appends the runs of bytes that pass `is_plain` as they are, and leaves each other character to `spell`.
void append_escaped(std::string& out, std::string_view text, auto is_plain, auto spell) {
  for (;;) {
    const std::size_t plain = count_leading(text, is_plain);
    out.append(text.data(), plain);
    if (plain == text.size()) return;
    const Character c = first_character(text.substr(plain));
    spell(c, text.substr(plain, c.size));
    text.remove_prefix(plain + c.size);
  }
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
  const auto is_plain = [](char c) { return is_printable_ascii(c) && c != '"' && c != '\\'; };
  out += '"';
  append_escaped(out, text, is_plain, [&](Character c, std::string_view bytes) {
    if (!c.valid) {
      out += "\\ufffd";
    } else if (is_control(c.code)) {
      append_hex_byte(out, "\\u00", c.code);
    } else {
      if (c.code == '"' || c.code == '\\') out += '\\';
      out += bytes;
    }
  });
  out += '"';
}

void append_printable(std::string& out, std::string_view text) {
  append_escaped(out, text, is_printable_ascii, [&](Character c, std::string_view bytes) {
    if (c.valid && !is_control(c.code) && !reorders_text(c.code)) {
      out += bytes;
    } else {
      for (const char byte : bytes) append_hex_byte(out, "\\x", static_cast<unsigned char>(byte));
    }
  });
}

std::string printable(std::string_view text) {
  std::string out;
  append_printable(out, text);
  return out;
}

std::string valid_utf8(std::string_view text) {
  std::string out;
  const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
  append_escaped(out, text, is_ascii,
                 [&](Character c, std::string_view bytes) { out += c.valid ? bytes : "\xef\xbf\xbd"; });
  return out;
}

std::string printable_lines(std::string_view text) {
  std::string out;
  append_escaped(out, text, is_printable_ascii, [&](Character c, std::string_view bytes) {
    if (c.code == '\n' || c.code == '\t') {
      out += bytes;
    } else if (c.size > 1 && (is_control(c.code) || reorders_text(c.code))) {
      append_hex_byte(out, "\\u", c.code >> 8);
      append_hex_byte(out, "", c.code);
    } else {
      append_printable(out, bytes);
    }
  });
  return out;
}

}  // namespace zonetrace::text
