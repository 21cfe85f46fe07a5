#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "trace/export/kernel_events.hpp"
#include "trace/export/perfetto/packets.hpp"
#include "trace/kernel/event_text.hpp"
#include "trace/kernel/event_type.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {

/// Writes kernel events as Perfetto's messages for them, by their declarations.
/// Text that fits none becomes a generic event, which Perfetto lists but does not interpret.
class EventMessages {
 public:
  /// New kernel symbols are appended to `interned`, as fields of InternedData.
  explicit EventMessages(std::string& interned) : interned_(interned) {}

  /// False if the event became a generic one.
  bool add(Proto& event, const KernelEvent& source) {
    for (const kernel::EventType* type = source.type; type != nullptr; type = type->namesake) {
      if (type->number == 0 || type->fields.empty()) continue;
      if (!match_text(*type, source.payload, values_)) {
        // Perfetto keeps other fields of a function's call than the kernel prints, and needs only the name.
        if (type->role != kernel::Role::function_call) continue;
        read_text(*type, source.payload, values_);
        if (values_[type->find("func")].text.value_or("").empty()) continue;
      }
      if (const auto message = encode(*type, values_)) {
        event.text(type->number, *message);
        return true;
      }
    }
    add_generic(event, source.name, source.payload);
    return false;
  }

  /// The fields as bytes that last until the next call; a missing one is left out. Empty if one has no
  /// number.
  std::optional<std::string_view> encode(const kernel::EventType& type, const kernel::Values& values) {
    message_.clear();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto& [number, text] = values[i];
      const kernel::EventField& field = type.fields[i];
      if (!number && !text) continue;
      if (i > 0 && field.numbers == type.fields[i - 1].numbers && field.numbers[0] != 0) {
        // The text only names the number before it.
        if (number != values[i - 1].number) return std::nullopt;
        continue;
      }
      if (field.numbers[0] == 0 || field.type == kernel::FieldType::hex_list) return std::nullopt;
      if (text && field.type == kernel::FieldType::str) {
        Proto(message_).text(field.numbers[0], *text);
      } else if (text && field.type == kernel::FieldType::symbol) {
        Proto(message_).number(field.numbers[0], symbol_id(*text));
      } else if (number) {
        Proto(message_).number(field.numbers[0], *number);
      } else {
        return std::nullopt;
      }
    }
    return message_;
  }

  static void add_generic(Proto& event, std::string_view name, std::string_view payload) {
    Proto generic = event.nest(field::ftrace_event::generic);
    generic.text(field::generic::event_name, name);
    while (!payload.empty()) {
      std::string_view value = payload.substr(0, next_key(payload));
      payload.remove_prefix(std::min(payload.size(), value.size() + 1));
      const std::size_t equals = value.find_first_of("= ");
      const bool has_key = equals != npos && equals > 0 && value[equals] == '=';
      const std::string_view key = has_key ? take_until(value, '=') : "";
      namespace f = field::generic_field;
      Proto entry = generic.nest(field::generic::field);
      const auto number = to_integer<std::int64_t>(value);
      entry.text(f::name, key);
      number&& std::to_string(*number) == value ? entry.number(f::signed_value, *number)
                                                : entry.text(f::text, value);
    }
  }

 private:
  /// Where the blank before the next `key=` stands, or the end.
  static std::size_t next_key(std::string_view payload) {
    const auto is_key_letter = [](char c) {
      return c == '_' || is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z');
    };
    for (std::size_t blank = payload.find(' '); blank != npos; blank = payload.find(' ', blank + 1)) {
      const auto* end = std::find_if_not(payload.begin() + blank + 1, payload.end(), is_key_letter);
      if (blank > 0 && end != payload.begin() + blank + 1 && end != payload.end() && *end == '=')
        return blank;
    }
    return payload.size();
  }

  std::uint64_t symbol_id(std::string_view symbol) {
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

  std::string& interned_;
  StringPool symbols_;
  std::string message_;
  kernel::Values values_;
};

}  // namespace zonetrace::trace::exporting
