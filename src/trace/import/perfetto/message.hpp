#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <protozero/types.hpp>
#include <protozero/varint.hpp>
#include <string_view>
#include <utility>

#include "trace/model/hash.hpp"

// Protobuf's fields as values. A field of the wrong type reads as 0 or empty, and damage throws Damage.
namespace zonetrace::trace::perfetto {

using Damage = protozero::exception;

struct Field {
  /// 0 if the message lacks it.
  std::uint32_t number = 0;
  bool is_bytes = false;
  std::uint64_t value = 0;
  std::string_view bytes;

  explicit operator bool() const { return number != 0; }
  std::int32_t int32() const { return static_cast<std::int32_t>(value); }
  /// A process or thread id, or -1 for one that is missing or cannot be.
  std::int32_t id() const { return number != 0 && value <= 0x7fffffff ? int32() : -1; }
  std::uint32_t uint32() const { return static_cast<std::uint32_t>(value); }
  std::int64_t int64() const { return static_cast<std::int64_t>(value); }
  double real() const { return std::bit_cast<double>(value); }
};

/// Times and ids have all lengths, so where a whole word can be loaded, this does without a branch for each
/// byte.
[[gnu::always_inline]] inline std::uint64_t take_varint(const char*& at, const char* end) {
  if (end - at >= 8) [[likely]] {
    std::uint64_t word = load_word(at);
    if (const std::uint64_t last_bytes = ~word & 0x8080808080808080; last_bytes != 0) [[likely]] {
      at += (std::countr_zero(last_bytes) + 1) / 8;
      word &= last_bytes ^ (last_bytes - 1);
      word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
      word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
      return (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
    }
  }
  // A copy, so that `at` itself can stay in a register.
  const char* next = at;
  const std::uint64_t value = protozero::decode_varint(&next, end);
  at = next;
  return value;
}

/// For tags and lengths, which mostly have one byte.
[[gnu::always_inline]] inline std::uint64_t take_small_varint(const char*& at, const char* end) {
  if (at != end && (*at & 0x80) == 0) [[likely]] {
    return static_cast<std::uint64_t>(*at++);
  }
  return take_varint(at, end);
}

/// The fields of a message, for a range-based loop.
class Fields {
 public:
  struct End {};

  explicit Fields(std::string_view message) : at_(message.data()), end_(at_ + message.size()) {}

  [[gnu::always_inline]] Fields begin() const {
    Fields first = *this;
    ++first;
    return first;
  }
  End end() const { return {}; }
  bool operator!=(End) const { return field_.number != 0; }
  const Field& operator*() const { return field_; }
  /// Where the next field starts.
  const char* position() const { return at_; }

  [[gnu::always_inline]] void operator++() {
    using Type = protozero::pbf_wire_type;
    field_ = {};
    if (at_ == end_) return;
    const std::uint64_t tag = take_small_varint(at_, end_);
    field_.number = static_cast<std::uint32_t>(tag >> 3);
    if (field_.number == 0) throw Damage();
    const auto type = static_cast<Type>(tag & 7);
    if (type == Type::varint) {
      field_.value = take_varint(at_, end_);
    } else if (type == Type::length_delimited) {
      field_.is_bytes = true;
      field_.bytes = take_bytes(take_small_varint(at_, end_));
    } else {
      if (type != Type::fixed64 && type != Type::fixed32) throw Damage();
      field_.value = little_endian(take_bytes(type == Type::fixed64 ? 8 : 4));
    }
  }

 private:
  [[gnu::always_inline]] std::string_view take_bytes(std::uint64_t size) {
    if (size > static_cast<std::uint64_t>(end_ - at_)) throw Damage();
    return {std::exchange(at_, at_ + size), size};
  }

  static std::uint64_t little_endian(std::string_view bytes) {
    std::array<char, 8> word{};
    bytes.copy(word.data(), word.size());
    return load_word(word.data());
  }

  const char* at_;
  const char* end_;
  Field field_;
};

/// The fields of a message by their numbers, up to `highest`. Of a repeated one, the last.
template <std::uint32_t highest>
class Record {
 public:
  [[gnu::always_inline]] explicit Record(std::string_view message) {
    for (const Field& found : Fields(message)) {
      if (found.number <= highest) fields_[found.number] = found;
    }
  }
  const Field& operator[](std::uint32_t number) const { return fields_[number]; }

 private:
  std::array<Field, highest + 1> fields_;
};

/// The first field with this number.
inline Field field_of(std::string_view message, std::uint32_t number) {
  for (const Field& found : Fields(message)) {
    if (found.number == number) return found;
  }
  return {};
}

/// A packed array of varints.
class Varints {
 public:
  Varints() = default;
  explicit Varints(std::string_view packed) : at_(packed.data()), end_(at_ + packed.size()) {}
  bool empty() const { return at_ == end_; }
  [[gnu::always_inline]] std::uint64_t take() { return take_varint(at_, end_); }

 private:
  const char* at_ = nullptr;
  const char* end_ = nullptr;
};

/// A writer may pack a repeated number or not.
template <class Visit>
void each_varint(const Field& repeated, Visit visit) {
  if (!repeated.is_bytes) visit(repeated.value);
  for (Varints values(repeated.bytes); !values.empty();) visit(values.take());
}

/// The same for all of a message's fields with this number.
template <class Visit>
void each_varint(std::string_view message, std::uint32_t number, Visit visit) {
  for (const Field& part : Fields(message)) {
    if (part.number == number) each_varint(part, visit);
  }
}

template <class Visit>
void each_fixed64(const Field& repeated, Visit visit) {
  if (!repeated.is_bytes) visit(repeated.value);
  for (std::size_t at = 0; at + 8 <= repeated.bytes.size(); at += 8) visit(load_word(&repeated.bytes[at]));
}

}  // namespace zonetrace::trace::perfetto
