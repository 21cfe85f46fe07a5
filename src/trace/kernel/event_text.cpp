#include "trace/kernel/event_text.hpp"

#include <fmt/format.h>

#include <cstring>

#include "trace/kernel/sched_text.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::kernel {
namespace {

bool is_key_character(char c) {
  return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z') || c == '_' || c == '.';
}
bool separates_fields(char c) { return c == ' ' || c == '\t' || c == ',' || c == '['; }

/// Where the separator before the next `key=` stands, or the end.
std::size_t value_end(std::string_view text) {
  for (std::size_t equals = text.find('='); equals != npos; equals = text.find('=', equals + 1)) {
    std::size_t start = equals;
    while (start > 0 && is_key_character(text[start - 1])) --start;
    if (start == 0 || !separates_fields(text[start - 1])) continue;
    const bool arrow = text.substr(start).starts_with("==> ") || text.substr(start).starts_with("=> ");
    if (arrow || (start < equals && !is_digit(text[start]))) return start - 1;
  }
  return text.size();
}

/// A bare `B` is left out, since hex ends in it too. Only a declaration tells those apart.
bool is_unit(std::string_view text) {
  constexpr std::string_view units[] = {"ns",  "[ns]", "us",  "ms",  "kB", "KB",
                                        "KiB", "Hz",   "kHz", "KHz", "Khz"};
  return std::ranges::count(units, trim_front(text)) > 0;
}

/// As skip_prefix(), without a call: most labels are of one or two words.
[[gnu::always_inline]] inline bool skip_label(std::string_view& text, std::string_view label) {
  const std::size_t size = label.size();
  if (text.size() < size) return false;
  const auto ends_equal = [&](std::size_t word) {
    return std::memcmp(text.data(), label.data(), word) == 0 &&
           std::memcmp(text.data() + size - word, label.data() + size - word, word) == 0;
  };
  const bool equal = size > 16 || size < 4 ? std::ranges::mismatch(label, text).in1 == label.end()
                     : size >= 8           ? ends_equal(8)
                                           : ends_equal(4);
  if (equal) text.remove_prefix(size);
  return equal;
}

/// An unsigned number keeps its bits.
[[gnu::always_inline]] inline std::optional<std::int64_t> take_number(const EventField& field,
                                                                      std::string_view& text) {
  const bool has_0x = text.size() > 1 && text[1] == 'x' && text[0] == '0';
  if (has_0x) text.remove_prefix(2);
  if (has_0x || field.type == FieldType::hex) return take_integer<std::uint64_t>(text, 16);
  // Three times as fast as from_chars, which checks each digit for overflow.
  std::uint64_t number = 0;
  std::size_t size = 0;
  for (; size < text.size() && is_digit(text[size]); ++size)
    number = number * 10 + static_cast<unsigned char>(text[size] - '0');
  if (constexpr std::size_t safe_digits = 18; size != 0 && size <= safe_digits) [[likely]] {
    text.remove_prefix(size);
    return number;
  }
  if (field.type == FieldType::unsigned_int) return take_integer<std::uint64_t>(text);
  return take_integer<std::int64_t>(text);
}

/// As user space numbers it, from `MAJOR,MINOR` (glibc's makedev).
std::optional<std::int64_t> device_number(std::string_view text) {
  const auto major = to_integer<std::uint32_t>(take_until(text, ','));
  const auto minor = to_integer<std::uint32_t>(text);
  if (!major || !minor) return std::nullopt;
  return (*major & 0xfffffULL << 12) << 32 | (*major & 0xfffULL) << 8 | (*minor & ~0xffULL) << 12 |
         (*minor & 0xffULL);
}

/// The text, and its number if it has one.
Value value_in(const EventField& field, std::string_view text) {
  Value value{.text = text};
  if (field.type == FieldType::dev) {
    value.number = device_number(text);
  } else if (const auto name = std::ranges::find(field.value_names, text); name != field.value_names.end()) {
    value.number = name - field.value_names.begin();
  } else if (field.type != FieldType::str) {
    const auto number = text.starts_with('-') ? take_integer<std::int64_t>(text) : take_number(field, text);
    if (text.empty() || is_blank(text.front()) || text == "B" || is_unit(text)) value.number = number;
  }
  return value;
}

/// Where the text of a field ends, which is where that of the next begins; or `npos`.
std::size_t end_of_text(std::span<const EventField> later, std::string_view tail, std::string_view text) {
  for (const EventField& next : later) {
    // A name can hold anything, even " pid=", so a key is looked for from the right.
    const std::size_t end = next.key.empty() ? text.find(next.label) : text.rfind(next.label);
    if (end != npos || !next.optional) return end;
  }
  return text.ends_with(tail) ? text.size() - tail.size() : npos;
}

void print_number(FieldType type, std::int64_t number, std::string& out) {
  const auto bits = static_cast<std::uint64_t>(number);
  const auto to = std::back_inserter(out);
  if (type == FieldType::signed_int || type == FieldType::marker_value) {
    out += fmt::format_int(number).c_str();
  } else if (type == FieldType::hex) {
    fmt::format_to(to, "{:x}", bits);
  } else if (type == FieldType::symbol) {
    fmt::format_to(to, "{:#x}", bits);
  } else if (type == FieldType::cpu) {
    fmt::format_to(to, "{:03}", static_cast<std::int32_t>(number));
  } else if (type == FieldType::dev) {
    fmt::format_to(to, "{},{}", (bits >> 8 & 0xfff) | (bits >> 32 & ~0xfffULL),
                   (bits & 0xff) | (bits >> 12 & 0xffffff00));
  } else if (type == FieldType::task_state) {
    out += name_of(state_of_bits(bits).state);
  } else {
    out += fmt::format_int(bits).c_str();
  }
}

}  // namespace

bool convert(const Value& value, Symbol& out) {
  std::string_view text = value.text.value_or("");
  out.name = take_word(text);
  if (!value.text && value.number) print_number(FieldType::symbol, *value.number, out.name);
  return value.text || value.number;
}

void print(const EventType& type, const Values& values, std::string& out) {
  bool started = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const EventField& field = type.fields[i];
    const auto& [number, text] = values[i];
    if (!number && !text) continue;
    if (field.type == FieldType::marker_value && out.find_first_of("BEI") == 0) continue;
    out += std::exchange(started, true) ? field.label : trim_front(field.label);
    if (field.has_0x) out += "0x";
    if (text) {
      out += *text;
    } else {
      print_number(field.type, *number, out);
    }
  }
  out += type.tail;
}

bool match_text(const EventType& type, std::string_view payload, Values& values) {
  values.resize(type.fields.size());
  const auto fail_at = [&](auto value) {
    std::fill(value, values.end(), Value());
    return false;
  };
  const char* const start = payload.data();
  auto value = values.begin();
  for (auto field = type.fields.begin(); field != type.fields.end(); ++field, ++value) {
    value->number.reset();
    value->text.reset();
    if (!skip_label(payload, field->label) &&
        (payload.data() != start || !skip_prefix(payload, trim_front(field->label)))) [[unlikely]] {
      if (field->optional) continue;
      return fail_at(value);
    }
    if (field->is_integer() && (value->number = take_number(*field, payload))) continue;
    const std::size_t end = end_of_text({field + 1, type.fields.end()}, type.tail, payload);
    const std::string_view text = payload.substr(0, end);
    // Early in a boot, the kernel prints no pointers (lib/vsprintf.c, ptr_to_id).
    if (end == npos || (field->is_integer() && !contains(text, "ptrval"))) return fail_at(value);
    *value = field->is_integer() ? Value{0} : value_in(*field, text);
    payload.remove_prefix(end);
  }
  return skip_label(payload, type.tail) && payload.empty();
}

void read_declared_text(const EventType& type, std::string_view payload, Values& values) {
  if (match_text(type, payload, values)) return;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const EventField& field = type.fields[i];
    if (values[i].text) continue;
    // `trace-cmd report -R` and simpleperf list the record's own fields.
    auto text = find_field(payload, field.key);
    if (!text) text = find_field(payload, field.name);
    if (text) values[i] = value_in(field, *text);
  }
}

void read_text(const EventType& type, std::string_view payload, Values& values) {
  (type.read_text != nullptr ? type.read_text : read_declared_text)(type, payload, values);
}

Meaning meaning_of_text(const EventType& type, std::string_view payload, Names& names, Values& values) {
  for (const EventType* form = &type; form != nullptr; form = form->namesake) {
    if (form->meaning != nullptr && form->read_text == nullptr && match_text(*form, payload, values))
      return form->meaning(names, values);
  }
  for (const EventType* form = &type; form != nullptr; form = form->namesake) {
    if (form->meaning == nullptr) continue;
    read_text(*form, payload, values);
    if (const Meaning meaning = form->meaning(names, values)) return meaning;
  }
  return std::nullopt;
}

std::optional<std::string_view> find_field(std::string_view payload, std::string_view key) {
  for (std::size_t at = key.empty() ? npos : payload.find(key); at != npos; at = payload.find(key, at + 1)) {
    std::string_view value = payload.substr(at + key.size());
    if ((at > 0 && !separates_fields(payload[at - 1])) || !skip_prefix(value, "=")) continue;
    value = trim(value.substr(0, value_end(value)));
    skip_suffix(value, ",");
    if (at > 0 && payload[at - 1] == '[') skip_suffix(value, "]");
    return value;
  }
  return std::nullopt;
}

Cell event_argument(std::string_view event_name, std::string_view payload, std::string_view key) {
  const EventType& type = type_named(event_name);
  const std::size_t index = type.find(key);
  const EventField* field = index < type.fields.size() ? &type.fields[index] : nullptr;
  thread_local Values values;
  Value value;
  if (field != nullptr && type.is_scheduling() && type.read_text != nullptr && field->key == key) {
    type.read_text(type, payload, values);
    value = values[index];
  }
  if (!value.number && !value.text) value.text = find_field(payload, key);
  // Another kernel may print the field under another key, and by name.
  for (const EventType* form = type.namesake; form != nullptr && !value.text; form = form->namesake) {
    if (field != nullptr && form->find(key) < form->fields.size() && match_text(*form, payload, values))
      value = values[form->find(key)];
  }
  if (field != nullptr && field->is_integer()) {
    if (!value.number && value.text) value = value_in(*field, *value.text);
    // What only 64 unsigned bits can hold stays text.
    if (value.number && (*value.number >= 0 || !value.text || value.text->starts_with('-')))
      return *value.number;
  }
  if (!value.text) return {};
  if (const auto integer = to_integer<std::int64_t>(*value.text)) return *integer;
  std::string_view rest = *value.text;
  const auto quantity = field == nullptr && !type.is_text() ? take_integer<std::int64_t>(rest) : std::nullopt;
  return quantity && is_unit(rest) ? Cell(*quantity) : Cell(*value.text);
}

}  // namespace zonetrace::trace::kernel
