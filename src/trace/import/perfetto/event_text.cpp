#include "trace/import/perfetto/event_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "trace/import/perfetto/fields.hpp"
#include "trace/import/text/fields.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::perfetto {
namespace {

void append_generic_fields(std::string& out, std::string_view message) {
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

void append_numbered_fields(std::string& out, std::string_view message) {
  const char* separator = "";
  for (const Field& part : Fields(message)) {
    fmt::format_to(std::back_inserter(out), "{}field_{}=", std::exchange(separator, " "), part.number);
    out += part.is_bytes ? std::string(part.bytes) : std::to_string(part.int64());
  }
}

void append_every_value(std::string& out, std::string_view message, std::uint32_t number) {
  const char* separator = "";
  for (const Field& part : Fields(message)) {
    if (part.number != number) continue;
    each_varint(part, [&](std::uint64_t value) {
      fmt::format_to(std::back_inserter(out), "{}{:x}", std::exchange(separator, ", "), value);
    });
  }
}

}  // namespace

void EventText::set_kernel_release(std::string_view release) {
  const auto major = take_integer<int>(release);
  const auto minor = skip_prefix(release, ".") ? take_integer<int>(release) : std::nullopt;
  // The bits changed in 4.14, but some phones with that version kept the old ones.
  constexpr std::pair change{4, 14};
  if (!major || !minor || std::pair(*major, *minor) == change) return;
  state_0x40_ = std::pair(*major, *minor) < change ? State::dead : State::parked;
}

EndState EventText::end_state(std::uint64_t bits) const {
  return bits == 0x40 && state_0x40_ != State::unknown ? EndState{state_0x40_} : state_of_bits(bits);
}

void EventText::add_symbol(std::uint32_t generation, std::uint64_t iid, std::string_view message) {
  symbols_.add({generation, 0, iid}, message);
}

void EventText::describe(std::string_view generic_descriptor) {
  namespace f = field::descriptor;
  constexpr std::uint64_t string_type = 9;
  constexpr std::uint64_t uint64_type = 4;
  constexpr int most_fields = 256;
  const std::string_view descriptor =
      field_of(generic_descriptor, field::generic_descriptor::descriptor).bytes;
  Described kind{std::string(field_of(descriptor, f::name).bytes), ""};
  int fields = 0;
  for (const Field& part : Fields(descriptor)) {
    if (part.number != f::field || ++fields > most_fields) continue;
    const Record<f::field_type> one(part.bytes);
    std::string key(one[f::name].bytes);
    std::replace_if(
        key.begin(), key.end(), [](char c) { return c == '%' || c == '{' || c == '}'; }, '_');
    const std::uint64_t type = one[f::field_type].value;
    const char letter = type == string_type ? 's' : type == uint64_type ? 'u' : 'd';
    kind.pattern +=
        fmt::format("{}{}=%{}{}", fields == 1 ? "" : " ", key, one[f::field_number].uint32(), letter);
  }
  described_[field_of(generic_descriptor, field::generic_descriptor::field_id).uint32()] = std::move(kind);
}

std::string EventText::name(std::uint32_t number) const {
  if (const EventForm* form = find_event_form(number)) return std::string(form->name);
  const auto kind = described_.find(number);
  return kind != described_.end() ? kind->second.name : "ftrace_event_" + std::to_string(number);
}

std::string_view EventText::pattern_of(std::uint32_t number) const {
  if (const EventForm* form = find_event_form(number)) return form->pattern;
  const auto kind = described_.find(number);
  return kind != described_.end() ? std::string_view(kind->second.pattern) : std::string_view();
}

void EventText::append_value(std::string& out, char letter, const Field& value,
                             std::uint32_t generation) const {
  const std::uint64_t bits = value.value;
  switch (letter) {
    case 's':
      out += value.bytes;
      return;
    case 'd':
    case 'n':
      out += fmt::format_int(value.int64()).c_str();
      return;
    case 'u':
      out += fmt::format_int(bits).c_str();
      return;
    case 'x':
      out += fmt::format("{:x}", bits);
      return;
    case 'p':
      out += fmt::format("{:03}", value.int32());
      return;
    case 'v':
      // Perfetto stores a device as user space numbers it.
      out += fmt::format("{},{}", (bits >> 8 & 0xfff) | (bits >> 32 & ~0xfffULL),
                         (bits & 0xff) | (bits >> 12 & 0xffffff00));
      return;
    case 'c':
      out += static_cast<char>(bits);
      return;
    case 't':
      out += name_of(end_state(bits).state);
      return;
    case 'k': {
      const std::string_view symbol = symbols_.text({generation, 0, bits});
      out += symbol.empty() ? fmt::format("{:#x}", bits) : std::string(symbol);
      return;
    }
    case 'q':
      out += softirq_name(bits);
      return;
    case 'r':
      out += bits != 0 ? "handled" : "unhandled";
      return;
    case 'e':
      out += bits != 0 ? "begin" : "end";
      return;
    case 'b':
      // A driver may give both a letter and this flag.
      if (out.empty()) out += bits != 0 ? 'B' : 'E';
      return;
    default:
      out += (bits & 1) != 0 ? 'B' : (bits & 2) != 0 ? 'E' : 'C';
  }
}

void EventText::append(std::string& out, const Field& event, std::uint32_t generation) const {
  std::string_view pattern = pattern_of(event.number);
  if (event.number == field::ftrace_event::generic) {
    append_generic_fields(out, event.bytes);
  } else if (pattern.empty()) {
    append_numbered_fields(out, event.bytes);
  }
  std::size_t part_start = 0;
  bool missing = false;
  while (!pattern.empty()) {
    const char next = pattern.front();
    pattern.remove_prefix(1);
    if (next == '{') {
      part_start = out.size();
    } else if (next == '}') {
      if (missing) out.resize(part_start);
    } else if (next != '%') {
      out += next;
    } else {
      const std::uint32_t number = take_integer<std::uint32_t>(pattern).value_or(0);
      const char letter = pattern.front();
      pattern.remove_prefix(1);
      const Field value = field_of(event.bytes, number);
      missing = !value || (letter == 'c' && value.value == 0);
      if (letter == 'n') missing = out.starts_with('B') || out.starts_with('E') || out.starts_with('I');
      if (letter == 'a') {
        append_every_value(out, event.bytes, number);
      } else {
        append_value(out, letter, value, generation);
      }
    }
  }
  out.resize(kernel_string(out).size());
}

}  // namespace zonetrace::trace::perfetto
