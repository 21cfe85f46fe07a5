#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <iterator>
#include <map>
#include <string>
#include <string_view>

#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/message.hpp"
#include "trace/import/perfetto/sequences.hpp"
#include "trace/kernel/event_text.hpp"
#include "trace/kernel/sched_text.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::perfetto {

/// Without the line end and the padding that a string from the kernel may have.
inline std::string_view kernel_string(std::string_view bytes) {
  while (!bytes.empty() && static_cast<unsigned char>(bytes.back()) <= ' ') bytes.remove_suffix(1);
  return bytes;
}

inline void append_generic_fields(std::string& out, std::string_view message) {
  namespace f = field::generic_field;
  const char* separator = "";
  for (const Field& part : Fields(message)) {
    if (part.number != field::generic::field) continue;
    const Record<f::unsigned_value> value(part.bytes);
    out += std::exchange(separator, " ");
    if (!value[f::name].bytes.empty()) out.append(value[f::name].bytes) += '=';
    out += value[f::text].bytes;
    if (value[f::signed_value]) out += std::to_string(value[f::signed_value].int64());
    if (value[f::unsigned_value]) out += std::to_string(value[f::unsigned_value].value);
  }
}

inline void append_numbered_fields(std::string& out, std::string_view message) {
  const char* separator = "";
  for (const Field& part : Fields(message)) {
    fmt::format_to(std::back_inserter(out), "{}field_{}=", std::exchange(separator, " "), part.number);
    out += part.is_bytes ? std::string(part.bytes) : std::to_string(part.int64());
  }
}

/// A message's fields by their numbers, after one pass over it. Unlike a Record, it clears no memory.
class MessageFields {
 public:
  explicit MessageFields(std::string_view message) : message_(message) {
    for (const Field& part : Fields(message)) {
      if (part.number >= parts_.size()) continue;
      present_ |= 1U << part.number;
      parts_[part.number] = {part.is_bytes ? part.bytes.size() : part.value, part.bytes.data()};
    }
  }

  [[gnu::always_inline]] Field operator[](std::uint32_t number) const {
    if (number >= parts_.size()) return field_of(message_, number);
    if ((present_ >> number & 1) == 0) return {};
    const auto [value, bytes] = parts_[number];
    return bytes != nullptr ? Field{number, true, 0, {bytes, value}} : Field{number, false, value};
  }

 private:
  struct Part {
    std::uint64_t value_or_size;
    const char* bytes;
  };

  std::string_view message_;
  std::uint32_t present_ = 0;
  std::array<Part, 32> parts_;
};

inline std::string every_value(std::string_view message, std::uint32_t number) {
  std::vector<std::uint64_t> values;
  for (const Field& part : Fields(message)) {
    if (part.number == number) each_varint(part, [&](std::uint64_t value) { values.push_back(value); });
  }
  return fmt::format("{:x}", fmt::join(values, ", "));
}

/// Reads kernel events' messages into typed fields, and prints them as the kernel would have. It learns from
/// a trace's packets, and is then safe from any thread.
class EventText {
 public:
  void set_kernel_release(std::string_view release) {
    const auto major = take_integer<int>(release);
    const auto minor = skip_prefix(release, ".") ? take_integer<int>(release) : std::nullopt;
    // The bits changed in 4.14 (include/linux/sched.h), but some phones with that version kept the old ones.
    constexpr std::pair change{4, 14};
    if (!major || !minor || std::pair(*major, *minor) == change) return;
    state_0x40_ = std::pair(*major, *minor) < change ? State::dead : State::parked;
  }

  void add_symbol(std::uint32_t generation, std::uint64_t iid, std::string_view message) {
    symbols_.add({generation, 0, iid}, message);
  }

  /// A kind that the recorder had no message for, and describes in the trace.
  void describe(std::string_view generic_descriptor) {
    namespace f = field::descriptor;
    constexpr std::uint64_t string_type = 9;
    constexpr std::uint64_t uint64_type = 4;
    constexpr int most_fields = 256;
    const std::string_view descriptor =
        field_of(generic_descriptor, field::generic_descriptor::descriptor).bytes;
    const std::string_view name = texts_.emplace_back(field_of(descriptor, f::name).bytes);
    std::string& format = texts_.emplace_back();
    int fields = 0;
    for (const Field& part : Fields(descriptor)) {
      if (part.number != f::field || ++fields > most_fields) continue;
      const Record<f::field_type> one(part.bytes);
      std::string key(one[f::name].bytes);
      std::replace_if(
          key.begin(), key.end(), [](char c) { return c == '{' || c == '}'; }, '_');
      const std::uint64_t type = one[f::field_type].value;
      format += fmt::format("{}{}={{{}:{}}}", fields == 1 ? "" : " ", key, one[f::field_number].uint32(),
                            type == string_type   ? "str"
                            : type == uint64_type ? "uint"
                                                  : "int");
    }
    Described kind{kernel::EventType({.format = format}), kernel::type_named(name)};
    kind.own.name = name;
    for (kernel::EventField& field : kind.declared.fields) {
      const std::size_t own = std::min(kind.own.find(field.key), kind.own.find(field.name));
      field.optional = true;
      field.numbers = {own < kind.own.fields.size() ? kind.own.fields[own].numbers[0] : 0};
    }
    described_.insert_or_assign(field_of(generic_descriptor, field::generic_descriptor::field_id).uint32(),
                                std::move(kind));
  }

  /// Not of a generic event, which holds its own name.
  std::string name(std::uint32_t number) const {
    if (const kernel::EventType& type = kernel::type_numbered(number); type.number != 0)
      return std::string(type.name);
    const auto kind = described_.find(number);
    return kind != described_.end() ? std::string(kind->second.own.name)
                                    : "ftrace_event_" + std::to_string(number);
  }

  /// How to read the message that has this number in FtraceEvent.
  const kernel::EventType& type(std::uint32_t number) const {
    const kernel::EventType& type = kernel::type_numbered(number);
    const auto kind = described_.find(number);
    return type.number == 0 && kind != described_.end() ? kind->second.declared : type;
  }

  void read(const kernel::EventType& type, std::string_view message, std::uint32_t generation,
            kernel::Values& values) const {
    const MessageFields parts(message);
    values.resize(type.fields.size());
    auto value = values.begin();
    for (const kernel::EventField& field : type.fields) {
      auto& [number, text] = *value++;
      Field part = parts[field.numbers[0]];
      if (field.numbers[1] != 0 && part.value == 0 && part.bytes.empty()) part = parts[field.numbers[1]];
      number.reset();
      text.reset();
      // Of the others, protobuf may leave out what is 0 or empty.
      if (field.optional && !part) continue;
      if (field.type == kernel::FieldType::str) {
        text = value == values.end() && type.tail.empty() ? kernel_string(part.bytes) : part.bytes;
        continue;
      }
      number = part.int64();
      if (field.is_integer()) continue;
      if (field.type == kernel::FieldType::symbol) {
        if (const std::string_view symbol = symbols_.text({generation, 0, part.value}); !symbol.empty())
          text = symbol;
      } else if (field.type != kernel::FieldType::task_state) {
        text = field.value_of(part.int64()).text;
      } else if (part.value == 0x40 && state_0x40_ != State::unknown) {
        text = name_of(state_0x40_);
      }
    }
  }

  /// False if the generic event's fields are not those of the type, as where a conversion cut them out of
  /// text.
  static bool read_generic(const kernel::EventType& type, std::string_view message, kernel::Values& values) {
    namespace f = field::generic_field;
    values.assign(type.fields.size(), {});
    for (const Field& part : Fields(message)) {
      if (part.number != field::generic::field) continue;
      const Record<f::unsigned_value> entry(part.bytes);
      if (entry[f::name].bytes.empty()) return false;
      const std::size_t i = type.find(entry[f::name].bytes);
      if (i == values.size()) continue;
      const kernel::EventField& field = type.fields[i];
      if (field.type == kernel::FieldType::str && entry[f::text]) {
        values[i].text = entry[f::text].bytes;
      } else if (entry[f::unsigned_value] ||
                 (entry[f::signed_value] && field.type != kernel::FieldType::hex)) {
        values[i] = field.value_of(entry[f::unsigned_value].int64() | entry[f::signed_value].int64());
      } else {
        return false;
      }
    }
    return true;
  }

  /// `event` is the field of FtraceEvent that holds the message.
  void append(std::string& out, const Field& event, std::uint32_t generation) const {
    const kernel::EventType& declared = kernel::type_numbered(event.number);
    const auto kind = declared.number == 0 ? described_.find(event.number) : described_.end();
    const kernel::EventType& type = kind != described_.end() ? kind->second.own : declared;
    if (event.number == field::ftrace_event::generic) {
      append_generic_fields(out, event.bytes);
    } else if (type.fields.empty()) {
      append_numbered_fields(out, event.bytes);
    } else {
      thread_local kernel::Values values;
      read(type, event.bytes, generation, values);
      std::string list;
      if (type.fields.back().type == kernel::FieldType::hex_list)
        values.back().text = list = every_value(event.bytes, type.fields.back().numbers[0]);
      print(type, values, out);
    }
    out.resize(kernel_string(out).size());
  }

  kernel::EndState end_state(std::uint64_t bits) const {
    return bits == 0x40 && state_0x40_ != State::unknown ? kernel::EndState{state_0x40_}
                                                         : kernel::state_of_bits(bits);
  }

 private:
  struct Described {
    kernel::EventType own;
    /// The declared type of that name, with this one's numbers.
    kernel::EventType declared;
  };

  InternedMessages symbols_;
  std::map<std::uint32_t, Described> described_;
  /// Their names and formats.
  std::deque<std::string> texts_;
  /// What the bit 0x40 means, if the kernel's version tells.
  State state_0x40_ = State::unknown;
};

}  // namespace zonetrace::trace::perfetto
