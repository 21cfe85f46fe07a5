#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <string_view>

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

/// The fields of a message, for a range-based loop.
class Fields {
 public:
  struct End {};

  explicit Fields(std::string_view message) : reader_(message.data(), message.size()) {}

  [[gnu::always_inline]] Fields begin() const {
    Fields first = *this;
    ++first;
    return first;
  }
  End end() const { return {}; }
  bool operator!=(End) const { return field_.number != 0; }
  const Field& operator*() const { return field_; }
  /// Where the next field starts.
  const char* position() const { return reader_.data().data(); }

  [[gnu::always_inline]] void operator++() {
    field_ = {};
    if (!reader_.next()) return;
    field_.number = reader_.tag();
    if (reader_.wire_type() == protozero::pbf_wire_type::varint) {
      field_.value = reader_.get_uint64();
    } else if (reader_.wire_type() == protozero::pbf_wire_type::length_delimited) {
      const auto view = reader_.get_view();
      field_.is_bytes = true;
      field_.bytes = {view.data(), view.size()};
    } else if (reader_.wire_type() == protozero::pbf_wire_type::fixed64) {
      field_.value = reader_.get_fixed64();
    } else {
      field_.value = reader_.get_fixed32();
    }
  }

 private:
  protozero::pbf_reader reader_;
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
[[gnu::noinline]] inline Field field_of(std::string_view message, std::uint32_t number) {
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
  std::uint64_t take() { return protozero::decode_varint(&at_, end_); }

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

template <class Visit>
void each_fixed64(const Field& repeated, Visit visit) {
  if (!repeated.is_bytes) visit(repeated.value);
  for (std::size_t at = 0; at + 8 <= repeated.bytes.size(); at += 8) visit(load_word(&repeated.bytes[at]));
}

}  // namespace zonetrace::trace::perfetto
