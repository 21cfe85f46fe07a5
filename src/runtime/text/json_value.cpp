#include "runtime/text/json_value.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "runtime/text/escape.hpp"

namespace zonetrace::text {
namespace {

void append_utf8(std::string& out, char32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr unsigned leads[] = {0, 0xc0, 0xe0, 0xf0};
  out += static_cast<char>(leads[trailing] | code >> 6 * trailing);
  for (int i = trailing; i-- > 0;) out += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

/// Each function that reads returns false once `problem_` is set.
class JsonParser {
 public:
  explicit JsonParser(std::string_view json) : whole_(json), rest_(json) {}

  Result<JsonValue> parse() {
    skip("\xef\xbb\xbf");
    JsonValue root;
    if (read_value(root, 0) && (rest_.empty() || expected("the end"))) return root;
    const auto line = 1 + std::count(whole_.begin(), whole_.end() - rest_.size(), '\n');
    return Error{"line " + std::to_string(line) + ": " + problem_};
  }

 private:
  using Type = JsonValue::Type;

  bool refuse(std::string problem) {
    problem_ = std::move(problem);
    return false;
  }
  bool expected(const std::string& what) {
    return refuse(rest_.empty() ? "the JSON is cut off" : "expected " + what + " of JSON");
  }
  bool skip(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  std::string_view take_all(std::string_view letters) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_not_of(letters));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  void skip_space() { take_all(" \t\r\n"); }

  bool read_value(JsonValue& value, std::size_t depth) {
    if (depth > json_depth_limit) return refuse("the JSON nests more than 32 deep, which is the limit");
    if (++values_ > json_value_limit) return refuse("the JSON has over 500,000 values, which is the limit");
    skip_space();
    bool read = true;
    if (skip("{")) {
      value.type = Type::object;
      read = read_items(value, "}", depth);
    } else if (skip("[")) {
      value.type = Type::array;
      read = read_items(value, "]", depth);
    } else if (skip("\"")) {
      value.type = Type::string;
      read = read_string(value.text);
    } else if (const bool truth = skip("true"); truth || skip("false")) {
      value.type = Type::boolean;
      value.number = truth ? 1 : 0;
    } else if (!skip("null")) {
      value.type = Type::number;
      read = read_number(value.number);
    }
    if (read) skip_space();
    return read;
  }

  bool read_items(JsonValue& parent, std::string_view closer, std::size_t depth) {
    skip_space();
    if (skip(closer)) return true;
    do {
      JsonValue& item = parent.items.emplace_back();
      if (parent.type == Type::object) {
        skip_space();
        if (!skip("\"")) return expected("a name");
        if (!read_string(item.key)) return false;
        skip_space();
        if (!skip(":")) return expected("the colon");
      }
      if (!read_value(item, depth + 1)) return false;
    } while (skip(","));
    return skip(closer) || expected("a comma or the " + std::string(closer));
  }

  bool read_string(std::string& out) {
    while (!skip("\"")) {
      if (skip("\\")) {
        if (!read_escape(out)) return false;
        continue;
      }
      if (rest_.empty()) return expected("more");
      const Character next = first_character(rest_);
      if (!next.valid || next.code < ' ')
        return refuse("a string holds a line end or a byte that is no text");
      out += rest_.substr(0, next.size);
      rest_.remove_prefix(next.size);
    }
    return true;
  }

  bool read_escape(std::string& out) {
    constexpr std::string_view spelt = "\"\\/bfnrt";
    constexpr std::string_view meant = "\"\\/\b\f\n\r\t";
    for (std::size_t i = 0; i < spelt.size(); ++i) {
      if (!skip(spelt.substr(i, 1))) continue;
      out += meant[i];
      return true;
    }
    unsigned code = 0;
    if (!read_code_unit(code)) return expected("an escape");
    if (code >= 0xd800 && code < 0xe000) {
      unsigned low = 0;
      if (code >= 0xdc00 || !skip("\\") || !read_code_unit(low) || low < 0xdc00 || low >= 0xe000) {
        return expected("a surrogate pair");
      }
      code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
    }
    append_utf8(out, code);
    return true;
  }

  bool read_code_unit(unsigned& code) {
    if (!skip("u") || rest_.size() < 4) return false;
    const char* end = rest_.data() + 4;
    if (std::from_chars(rest_.data(), end, code, 16).ptr != end) return false;
    rest_.remove_prefix(4);
    return true;
  }

  // strtod goes by the locale, and Android's library has no from_chars for doubles.
  bool read_number(double& number) {
    constexpr std::string_view digits = "0123456789";
    const bool negative = skip("-");
    const std::string_view whole = take_all(digits);
    if (whole.empty() || (whole[0] == '0' && whole.size() > 1)) return expected("a value");
    std::string_view fraction;
    if (skip(".") && (fraction = take_all(digits)).empty()) return expected("a number");
    double exponent = 0;
    if (skip("e") || skip("E")) {
      const bool small = !skip("+") && skip("-");
      const std::string_view power = take_all(digits);
      if (power.empty()) return expected("a number");
      for (const char digit : power) exponent = std::min(exponent * 10 + (digit - '0'), 1e9);
      if (small) exponent = -exponent;
    }
    double mantissa = 0;
    exponent -= static_cast<double>(fraction.size());
    for (const std::string_view part : {whole, fraction}) {
      for (const char digit : part) {
        if (mantissa < 1e18) {
          mantissa = mantissa * 10 + (digit - '0');
        } else {
          ++exponent;
        }
      }
    }
    const double scale = std::pow(10.0, std::abs(exponent));
    number = mantissa == 0 || exponent < 0 ? mantissa / scale : mantissa * scale;
    if (negative) number = -number;
    return std::isfinite(number) || refuse("a number is too large");
  }

  std::string_view whole_;
  std::string_view rest_;
  std::size_t values_ = 0;
  std::string problem_;
};

}  // namespace

const JsonValue* JsonValue::find(std::string_view name) const {
  const auto found =
      std::find_if(items.begin(), items.end(), [&](const JsonValue& item) { return item.key == name; });
  return type == Type::object && found != items.end() ? &*found : nullptr;
}

Result<JsonValue> parse_json(std::string_view json) { return JsonParser(json).parse(); }

void append_json_number(std::string& out, double number) {
  if (std::abs(number) <= 0x1p53 && number == std::floor(number)) {
    out += std::to_string(static_cast<std::int64_t>(number));
    return;
  }
  std::array<char, 32> digits{};
  char* first = digits.data();
  out.append(first, std::to_chars(first, first + digits.size(), number, std::chars_format::general, 9).ptr);
}

}  // namespace zonetrace::text
