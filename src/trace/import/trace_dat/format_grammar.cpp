#include <algorithm>
#include <initializer_list>
#include <set>
#include <tuple>
#include <utility>

#include "trace/import/trace_dat/print_safety.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::trace_dat {
namespace {

using FieldNames = std::set<std::string_view>;

bool is_name_character(char c) {
  return is_digit(c) || c == '_' || (to_lower(c) >= 'a' && to_lower(c) <= 'z');
}

bool is_name(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_name_character);
}

bool take_setting(std::string_view& line, std::string_view label) {
  return skip_prefix(line, label) && take_integer<std::uint16_t>(line) && skip_prefix(line, ";");
}

/// `const char __attribute__((user)) * ` or `__data_loc char[] `. The library crashes on other parentheses.
bool is_type(std::string_view type) {
  if (!is_name_character(type.front())) return false;
  while (!type.empty()) {
    if (skip_prefix(type, " __attribute__((")) {
      if (!is_name(take_until(type, ')')) || !skip_prefix(type, ") ")) return false;
    } else if (is_name_character(type.front()) || contains(" *[]", type.substr(0, 1))) {
      type.remove_prefix(1);
    } else {
      return false;
    }
  }
  return true;
}

/// `\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:1;`
bool read_field_line(std::string_view line, FieldNames& names) {
  if (!skip_prefix(line, "\tfield:")) return false;
  std::string_view declaration = take_until(line, ';');
  if (skip_suffix(declaration, "]")) {
    const auto length = take_after_last(declaration, "[");
    const auto is_of_length = [](char c) {
      return is_name_character(c) || contains(" ()+-*/<>&|?:", {&c, 1});
    };
    if (!length || !std::all_of(length->begin(), length->end(), is_of_length)) return false;
  }
  const std::size_t name = declaration.find_last_of(" *") + 1;
  names.insert(declaration.substr(name));
  return name > 1 && is_type(declaration.substr(0, name)) && is_name(declaration.substr(name)) &&
         take_setting(line, "\toffset:") && take_setting(line, "\tsize:") &&
         (line.empty() || (take_setting(line, "\tsigned:") && line.empty()));
}

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), token) != choices.end();
}

/// A quote that never ends is a token by itself.
std::size_t token_size(std::string_view code) {
  if (code.empty()) return 0;
  if (is_name_character(code.front()))
    return static_cast<std::size_t>(std::find_if_not(code.begin(), code.end(), is_name_character) -
                                    code.begin());
  if (code.front() == '"' || code.front() == '\'') {
    std::size_t at = 1;
    while (at < code.size() && code[at] != code.front()) at += code[at] == '\\' ? 2U : 1U;
    return at < code.size() ? at + 1 : 1;
  }
  return is_one_of(code.substr(0, 2), {"->", "<<", ">>", "&&", "||", "++", "--", "<=", ">=", "==", "!="}) ? 2
                                                                                                          : 1;
}

/// The part of C that libtraceevent parses safely in a `print fmt`. Its parser crashes on a field that is not
/// declared, divides constants by zero, and frees memory twice after some syntax errors.
/// Each rule takes what it matches, and is false if the code does not go on that way.
class PrintGrammar {
 public:
  PrintGrammar(std::string_view code, const FieldNames& fields) : rest_(code), fields_(fields) { advance(); }

  bool format_and_arguments() {
    if (!string()) return false;
    while (take(",")) {
      if (!expression()) return false;
    }
    return token_.empty();
  }

 private:
  std::string_view advance() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    const std::string_view next = rest_.substr(0, token_size(rest_));
    rest_.remove_prefix(next.size());
    return std::exchange(token_, next);
  }

  bool take(std::string_view wanted) { return token_ == wanted && !advance().empty(); }
  bool at_word() const { return !token_.empty() && is_name_character(token_.front()); }
  bool at_quoted(char quote) const { return token_.size() > 1 && token_.front() == quote; }

  /// Tries a rule, and takes nothing unless it matches.
  bool attempt(bool (PrintGrammar::*rule)()) {
    const std::pair before(token_, rest_);
    if ((this->*rule)()) return true;
    std::tie(token_, rest_) = before;
    return false;
  }

  bool string() {
    const bool found = at_quoted('"');
    while (at_quoted('"')) advance();
    return found;
  }

  bool field_name() { return fields_.contains(advance()); }
  bool field() {
    return (take("REC") || (take("(") && take("REC") && take(")"))) && take("->") && field_name();
  }

  /// The library cannot index the operand that opens the last branch of `?:`.
  bool expression(bool is_last_branch = false) {
    if (!operand() || (!is_last_branch && !index())) return false;
    for (;;) {
      if (take("/") || take("%")) {
        // It groups these from the right, which could make another divisor.
        if (!divisor() || is_one_of(token_, {"*", "/", "%"})) return false;
      } else if (is_one_of(token_, {"+", "-", "*", "&", "|", "^", "<<", ">>", "&&", "||", "<", ">",
                                    "<=", ">=", "==", "!="})) {
        advance();
        if (!operand() || !index()) return false;
      } else {
        return !take("?") || nested([this] { return expression() && take(":") && expression(true); });
      }
    }
  }

  bool index() { return !take("[") || (plain_operand() && take("]")); }

  bool divisor() {
    if (attempt(&PrintGrammar::field)) return true;
    if (take("(")) return nested([this] { return divisor() && take(")"); });
    return at_word() && token_.front() != '0' && is_digit(advance().front());
  }

  bool operand() {
    if (!is_one_of(token_, {"-", "+", "!", "~"})) return plain_operand();
    advance();
    return nested([this] { return operand(); });
  }

  bool plain_operand() {
    if (string() || attempt(&PrintGrammar::field)) return true;
    if (at_quoted('\'')) return !advance().empty();
    if (attempt(&PrintGrammar::words_in_parentheses)) {
      const bool is_cast = token_ == "(" || at_word() || at_quoted('"');
      return !is_cast || nested([this] { return plain_operand(); });
    }
    if (take("(")) return nested([this] { return expression() && take(")"); });
    if (!at_word() || token_ == "REC") return false;
    const std::string_view name = advance();
    return !take("(") || nested([&] { return arguments_of(name) && take(")"); });
  }

  /// A type, or a constant.
  bool words_in_parentheses() {
    if (!take("(") || !at_word()) return false;
    while (at_word() && token_ != "REC") advance();
    take("*");
    return take(")");
  }

  bool arguments_of(std::string_view function) {
    if (function == "__print_flags") return expression() && take(",") && string() && names();
    if (function == "__print_symbolic") return expression() && names();
    if (function == "__print_hex" || function == "__print_hex_str")
      return expression() && take(",") && expression();
    if (function == "__print_array")
      return expression() && take(",") && expression() && take(",") && expression();
    if (function == "__builtin_expect") return plain_operand() && take(",") && (take("0") || take("1"));
    return skip_prefix(function, "__get_") &&
           is_one_of(function,
                     {"str", "rel_str", "bitmask", "rel_bitmask", "dynamic_array", "rel_dynamic_array",
                      "dynamic_array_len", "rel_dynamic_array_len", "sockaddr"}) &&
           field_name() && !trim_front(rest_).starts_with('[');
  }

  /// `, { 1, "S" }, { 2, "D" }`
  bool names() {
    if (token_ != ",") return false;
    while (take(",")) {
      if (!take("{") || !expression() || !take(",") || !plain_operand() || !take("}")) return false;
    }
    return true;
  }

  template <class Rule>
  bool nested(Rule rule) {
    constexpr int nesting_limit = 128;
    const bool matches = ++depth_ <= nesting_limit && rule();
    --depth_;
    return matches;
  }

  std::string_view rest_;
  std::string_view token_;
  const FieldNames& fields_;
  int depth_ = 0;
};

}  // namespace

std::string parsable_format(std::string_view text) {
  constexpr std::size_t longest_format = 64 << 10;
  const std::string_view fields = text.substr(0, text.find("\nprint fmt: "));
  std::string_view rest = fields;
  std::string_view name = take_until(rest, '\n');
  take_until(rest, '\n');
  if (fields.size() > longest_format || !skip_prefix(name, "name: ") || !is_name(name) ||
      !skip_prefix(rest, "format:\n") ||
      !rest.starts_with("\tfield:unsigned short common_type;\toffset:0;\tsize:2;")) {
    return {};
  }
  FieldNames names;
  while (!rest.empty()) {
    if (const std::string_view line = take_until(rest, '\n'); !line.empty() && !read_field_line(line, names))
      return {};
  }
  std::string_view code = text.substr(fields.size());
  const auto is_plain = [](char c) { return c == '\n' || c == '\t' || (c >= ' ' && c <= '~'); };
  const bool printable = text.size() <= longest_format && skip_prefix(code, "\nprint fmt: ") &&
                         std::ranges::all_of(code, is_plain) &&
                         PrintGrammar(trim_back(code), names).format_and_arguments();
  return printable ? std::string(text) : std::string(fields) + "\nprint fmt: \"\"\n";
}

}  // namespace zonetrace::trace::trace_dat
