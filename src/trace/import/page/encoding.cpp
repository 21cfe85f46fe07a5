#include "trace/import/page/encoding.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>

#include "trace/model/failure.hpp"

namespace zonetrace::trace::page {
namespace {

constexpr std::string_view base64_letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void append_varint(std::string& bytes, std::uint64_t number) {
  for (; number >= 128; number >>= 7) bytes += static_cast<char>(number | 128);
  bytes += static_cast<char>(number);
}

std::uint64_t take_varint(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 127U} << shift;
    if (byte < 128) return number;
  }
  throw Failure("a number does not end");
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  char* out = text.data();
  unsigned bits = 0;
  unsigned held = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (held += 8; held >= 6; held -= 6) *out++ = base64_letters[bits >> (held - 6) & 63];
  }
  if (held > 0) *out = base64_letters[bits << (6 - held) & 63];
  return text;
}

/// Passes over all else, such as the line ends that a mail program adds.
std::string from_base64(std::string_view text) {
  std::array<std::uint8_t, 256> values;
  values.fill(64);
  for (std::uint8_t value = 0; value < 64; ++value)
    values[static_cast<unsigned char>(base64_letters[value])] = value;
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3);
  unsigned bits = 0;
  unsigned held = 0;
  for (const char letter : text) {
    const std::uint8_t value = values[static_cast<unsigned char>(letter)];
    if (value == 64) continue;
    bits = bits << 6 | value;
    held += 6;
    if (held >= 8) bytes += static_cast<char>(bits >> (held -= 8));
  }
  return bytes;
}

}  // namespace

std::string encode_numbers(std::span<const std::int64_t> numbers, Coding coding) {
  std::string bytes;
  if (coding == Coding::fixed) {
    for (const std::int64_t number : numbers) {
      for (unsigned shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(number >> shift);
    }
    return bytes;
  }
  // Many clocks tick in microseconds.
  const bool round =
      std::all_of(numbers.begin(), numbers.end(), [](std::int64_t n) { return n % 1000 == 0; });
  append_varint(bytes, round ? 1000 : 1);
  std::int64_t before = 0;
  for (const std::int64_t number : numbers) {
    const std::int64_t scaled = round ? number / 1000 : number;
    const std::int64_t step = wrapping_difference(scaled, before);
    append_varint(bytes, static_cast<std::uint64_t>(step) << 1 ^ static_cast<std::uint64_t>(step >> 63));
    if (coding == Coding::delta) before = scaled;
  }
  return bytes;
}

std::vector<std::int64_t> decode_numbers(std::string_view bytes, Coding coding) {
  std::vector<std::int64_t> numbers;
  if (coding == Coding::fixed) {
    for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
      std::uint64_t number = 0;
      for (unsigned i = 0; i < 8; ++i)
        number |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
      numbers.push_back(static_cast<std::int64_t>(number));
    }
    return numbers;
  }
  const std::uint64_t scale = take_varint(bytes);
  for (std::uint64_t sum = 0; !bytes.empty();) {
    const std::uint64_t zigzag = take_varint(bytes);
    sum = (coding == Coding::delta ? sum : 0) + (zigzag >> 1 ^ -(zigzag & 1));
    numbers.push_back(static_cast<std::int64_t>(sum * scale));
  }
  return numbers;
}

void append_text(std::string& bytes, std::string_view text) {
  append_varint(bytes, text.size());
  bytes += text;
}

std::vector<std::string_view> decode_texts(std::string_view bytes) {
  std::vector<std::string_view> texts;
  while (!bytes.empty()) {
    const std::uint64_t size = take_varint(bytes);
    if (size > bytes.size()) throw Failure("a text does not end");
    texts.push_back(bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
  return texts;
}

std::string pack(std::string_view bytes) {
  // The default level takes twice as long, to save a twentieth.
  constexpr int level = 4;
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                bytes.size(), level) != Z_OK) {
    throw std::bad_alloc();
  }
  return to_base64({packed.data(), size});
}

std::string unpack(std::string_view base64, std::size_t size) {
  constexpr std::size_t best_ratio_of_deflate = 1032;
  const std::string packed = from_base64(base64);
  if (size / best_ratio_of_deflate > packed.size()) throw Failure("it cannot be as long as it says");
  std::string bytes(size, '\0');
  uLongf filled = size;
  const int status = uncompress(reinterpret_cast<Bytef*>(bytes.data()), &filled,
                                reinterpret_cast<const Bytef*>(packed.data()), packed.size());
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK || filled != size) throw Failure("it does not unpack");
  return bytes;
}

}  // namespace zonetrace::trace::page
