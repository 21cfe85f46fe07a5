#include "trace/export/perfetto/event_messages.hpp"

#include <algorithm>
#include <optional>

#include "trace/import/perfetto/ftrace_events.hpp"
#include "trace/import/text/fields.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// Where the blank before the next `key=` stands, or the end.
std::size_t next_key(std::string_view payload) {
  const auto is_key_letter = [](char c) {
    return c == '_' || is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z');
  };
  for (std::size_t blank = payload.find(' '); blank != npos; blank = payload.find(' ', blank + 1)) {
    const auto* end = std::find_if_not(payload.begin() + blank + 1, payload.end(), is_key_letter);
    if (blank > 0 && end != payload.begin() + blank + 1 && end != payload.end() && *end == '=') return blank;
  }
  return payload.size();
}

/// As user space numbers it, from `MAJOR,MINOR`.
std::optional<std::uint64_t> device_number(std::string_view text) {
  const auto major = to_integer<std::uint32_t>(take_until(text, ','));
  const auto minor = to_integer<std::uint32_t>(text);
  if (!major || !minor) return std::nullopt;
  return (*major & 0xfffffULL << 12) << 32 | (*major & 0xfffULL) << 8 | (*minor & ~0xffULL) << 12 |
         (*minor & 0xffULL);
}

std::optional<std::uint64_t> number_of(char letter, std::string_view text) {
  switch (letter) {
    case 'd':
    case 'p':
      return to_integer<std::int64_t>(text);
    case 'u':
      return to_integer<std::uint64_t>(text);
    case 'x':
      // A kernel may hide its pointers.
      return contains(text, "ptrval") ? 0 : to_integer<std::uint64_t>(text, 16);
    case 'v':
      return device_number(text);
    case 'r':
      return text == "handled" ? 1 : text == "unhandled" ? std::optional<std::uint64_t>(0) : std::nullopt;
    default:
      return std::nullopt;
  }
}

}  // namespace

void EventMessages::add_forms(std::uint32_t tag, const std::string& pattern, std::vector<Form>& forms) {
  if (const std::size_t open = pattern.find('{'); open != npos) {
    const std::size_t close = pattern.find('}', open);
    add_forms(tag, std::string(pattern).erase(close, 1).erase(open, 1), forms);
    return add_forms(tag, std::string(pattern).erase(open, close + 1 - open), forms);
  }
  Form& form = forms.emplace_back(Form{tag, {}});
  for (std::string_view rest = pattern; form.pieces.empty() || form.pieces.back().letter != 0;) {
    std::string_view before = take_until(rest, '%');
    const std::uint32_t field_tag = take_integer<std::uint32_t>(rest).value_or(0);
    const char letter = rest.empty() ? '\0' : rest.front();
    rest.remove_prefix(rest.empty() ? 0 : 1);
    if (letter == 'x') skip_suffix(before, "0x");
    form.pieces.push_back({std::string(before), field_tag, letter});
  }
}

const std::vector<EventMessages::Form>& EventMessages::forms_of(std::string_view name) {
  if (const std::uint32_t known = kinds_.find(name); known != none) return forms_[known];
  kinds_.put(name, static_cast<std::uint32_t>(forms_.size()));
  std::vector<Form>& forms = forms_.emplace_back();
  for (const perfetto::EventForm& form : perfetto::event_forms()) {
    if (form.name == name && !form.pattern.empty()) add_forms(form.number, std::string(form.pattern), forms);
  }
  return forms;
}

std::uint64_t EventMessages::symbol_id(std::string_view symbol) {
  // Above the indexes of a trace that was recorded without its symbols.
  constexpr std::uint64_t first_id = 1 << 20;
  if (symbol.starts_with("0x")) return to_integer<std::uint64_t>(symbol).value_or(0);
  symbol = take_word(symbol);
  symbol = take_until(symbol, '+');
  const std::size_t known = symbols_.size();
  const std::uint64_t id = first_id + symbols_.intern(symbol);
  if (Proto interned(interned_); symbols_.size() > known)
    add_interned(interned, field::interned_data::kernel_symbols, id, symbol);
  return id;
}

bool EventMessages::encode_value(const Piece& piece, std::string_view value) {
  if (piece.letter == 's') {
    Proto(message_).text(piece.tag, value);
    return true;
  }
  // The message has only the number, which stood just before.
  if (piece.letter == 'q') return value == softirq_name(last_number_);
  const auto number = piece.letter == 'k' ? symbol_id(value) : number_of(piece.letter, value);
  if (number) Proto(message_).number(piece.tag, last_number_ = *number);
  return number.has_value();
}

bool EventMessages::encode(const Form& form, std::string_view payload) {
  message_.clear();
  if (!skip_prefix(payload, form.pieces.front().before)) return false;
  for (std::size_t i = 0; i + 1 < form.pieces.size(); ++i) {
    const std::string& after = form.pieces[i + 1].before;
    const std::size_t end = after.empty() ? payload.size() : payload.find(after);
    if (end == npos || !encode_value(form.pieces[i], payload.substr(0, end))) return false;
    payload.remove_prefix(end + after.size());
  }
  return payload.empty();
}

bool EventMessages::add(Proto& event, std::string_view name, std::string_view payload) {
  for (const Form& form : forms_of(name)) {
    if (!encode(form, payload)) continue;
    event.text(form.tag, message_);
    return true;
  }
  add_generic(event, name, payload);
  return false;
}

void EventMessages::add_generic(Proto& event, std::string_view name, std::string_view payload) {
  event.nest(field::ftrace_event::generic, [&](Proto& generic) {
    generic.text(field::generic::event_name, name);
    while (!payload.empty()) {
      std::string_view value = payload.substr(0, next_key(payload));
      payload.remove_prefix(std::min(payload.size(), value.size() + 1));
      const std::size_t equals = value.find_first_of("= ");
      const bool has_key = equals != npos && equals > 0 && value[equals] == '=';
      const std::string_view key = has_key ? take_until(value, '=') : "";
      generic.nest(field::generic::field, [&](Proto& entry) {
        namespace f = field::generic_field;
        const auto number = to_integer<std::int64_t>(value);
        entry.text(f::name, key);
        number&& std::to_string(*number) == value ? entry.number(f::signed_value, *number)
                                                  : entry.text(f::text, value);
      });
    }
  });
}

}  // namespace zonetrace::trace::exporting
