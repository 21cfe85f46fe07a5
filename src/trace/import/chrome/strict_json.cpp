#include "trace/import/chrome/json.hpp"

#include "runtime/text/escape.hpp"

namespace zonetrace::trace::chrome {
namespace {

bool is_json_number(std::string_view word) {
  skip_prefix(word, "-");
  if (!skip_prefix(word, "0") && take_digits(word).empty()) return false;
  if (skip_prefix(word, ".") && take_digits(word).empty()) return false;
  if (word.empty()) return true;
  if (!skip_prefix(word, "e") && !skip_prefix(word, "E")) return false;
  if (!skip_prefix(word, "+")) skip_prefix(word, "-");
  return all_digits(word);
}

/// As C, Python, JavaScript and Microsoft's runtime spell it.
bool is_not_finite(std::string_view word) {
  if (!skip_prefix(word, "+")) skip_prefix(word, "-");
  if (word.starts_with("1.#")) return true;
  word = word.substr(0, word.find('('));
  for (const std::string_view spelling : {"inf", "infinity", "nan"}) {
    if (equals_any_case(word, spelling)) return true;
  }
  return false;
}

/// Nearly all text needs no change, so it is copied in runs between the changes.
class JsonRepairer {
 public:
  JsonRepairer(std::string& out, std::string_view text) : out_(out), text_(text) {}

  bool repair() {
    if (!value(0) || at_ != text_.size()) return false;
    replace(at_, "");
    return true;
  }

 private:
  /// Replaces the text from `from` up to the current place.
  void replace(std::size_t from, std::string_view with) {
    out_.append(text_.substr(copied_, from - copied_)).append(with);
    copied_ = at_;
  }

  /// After any blanks; 0 at the end.
  char next() {
    const std::size_t from = at_;
    while (at_ < text_.size() && is_blank(text_[at_])) ++at_;
    if (at_ > from) replace(from, "");
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool string() {
    for (++at_; at_ < text_.size();) {
      const char c = text_[at_++];
      if (c == '"') return true;
      if (c != '\\') continue;
      if (starts_as_escape(text_.substr(at_))) {
        ++at_;
      } else {
        replace(at_, "\\");
      }
    }
    return false;
  }

  bool word(bool is_key) {
    const auto ends_word = [is_key](char c) {
      return c == ',' || c == '}' || c == ']' || c == '{' || c == '[' || c == '"' || (is_key && c == ':');
    };
    const std::size_t from = at_;
    while (at_ < text_.size() && !ends_word(text_[at_])) ++at_;
    const std::string_view bare = trim_back(text_.substr(from, at_ - from));
    at_ = from + bare.size();
    if (!is_key && (is_json_number(bare) || bare == "true" || bare == "false" || bare == "null")) return true;
    if (!is_key && (bare.empty() || is_not_finite(bare))) {
      replace(from, "null");
    } else {
      replace(from, "");
      text::append_json_string(out_, bare);
    }
    return true;
  }

  bool key() {
    if (!(next() == '"' ? string() : word(true)) || next() != ':') return false;
    ++at_;
    return true;
  }

  bool list(char close, int depth) {
    for (++at_; next() != close;) {
      if ((close == '}' && !key()) || !value(depth)) return false;
      if (next() == close) break;
      if (next() != ',') return false;
      const std::size_t comma = at_++;
      if (trim_front(text_.substr(at_)).starts_with(close)) replace(comma, "");
    }
    ++at_;
    return true;
  }

  bool value(int depth) {
    // SQLite's JSON functions refuse what is nested deeper.
    constexpr int deepest = 1000;
    const char first = next();
    if (first == '{' || first == '[') return depth < deepest && list(first == '{' ? '}' : ']', depth + 1);
    return first == '"' ? string() : word(false);
  }

  std::string& out_;
  const std::string_view text_;
  std::size_t at_ = 0;
  std::size_t copied_ = 0;
};

}  // namespace

bool starts_as_escape(std::string_view text) {
  if (!skip_prefix(text, "u")) return !text.empty() && contains("\"\\/bfnrt", text.substr(0, 1));
  return text.size() >= 4 && text.substr(0, 4).find_first_not_of("0123456789abcdefABCDEF") == npos;
}

void append_strict_json(std::string& out, std::string_view object) {
  const std::size_t start = out.size();
  if (JsonRepairer(out, object).repair()) return;
  out.resize(start);
  text::append_json_string(out += R"({"unparsed":)", object);
  out += '}';
}

}  // namespace zonetrace::trace::chrome
