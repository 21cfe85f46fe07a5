#include <array>
#include <bit>
#include <bitset>
#include <cstdint>

#include "trace/import/chrome/json.hpp"
#include "trace/import/text/scan.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::chrome {
namespace {

std::uint64_t places_of(const char* block, char wanted) { return scan::Chosen::matches<4>(block, wanted); }
std::uint64_t lowest_bit(std::uint64_t bits) { return bits & (~bits + 1); }

/// Follows strings from one block to the next.
class StringFollower {
 public:
  /// Bit i says whether byte i is within a string; its opening quote is, and its closing one is not.
  std::uint64_t next(const char* block) {
    std::uint64_t escaped = starts_escaped_;
    starts_escaped_ = 0;
    for (std::uint64_t slashes = places_of(block, '\\') & ~escaped; slashes != 0;) {
      const std::uint64_t slash = lowest_bit(slashes);
      escaped |= slash << 1;
      starts_escaped_ = slash >> 63;
      slashes &= ~(slash | slash << 1);
    }
    std::uint64_t within = places_of(block, '"') & ~escaped;
    for (unsigned shift = 1; shift < 64; shift *= 2) within ^= within << shift;
    within ^= starts_within_;
    starts_within_ = 0 - (within >> 63);
    return within;
  }

 private:
  std::uint64_t starts_escaped_ = 0;
  std::uint64_t starts_within_ = 0;
};

}  // namespace

Extent extent_of(std::string_view text, bool finds_damage) {
  const bool is_string = text.starts_with('"');
  StringFollower strings;
  std::array<char, scan::block> last;
  std::bitset<json_nesting_limit + 1> is_object;
  std::size_t depth = 0;
  for (std::size_t start = 0; start < text.size(); start += scan::block) {
    const char* block = text.data() + start;
    if (text.size() - start < scan::block) {
      last.fill(' ');
      text.copy(last.data(), last.size(), start);
      block = last.data();
    }
    const std::uint64_t within = strings.next(block);
    const std::uint64_t opens = is_string ? 0 : places_of(block, '{') | places_of(block, '[');
    const std::uint64_t closes = is_string ? ~within : places_of(block, '}') | places_of(block, ']');
    const std::uint64_t breaks = finds_damage ? places_of(block, '\n') & within : 0;
    for (std::uint64_t marks = ((opens | closes) & ~within) | breaks; marks != 0; marks &= marks - 1) {
      const std::uint64_t mark = lowest_bit(marks);
      const std::size_t size = start + static_cast<std::size_t>(std::countr_zero(marks)) + 1;
      if ((mark & breaks) != 0) return {Extent::End::at_damage, size};
      if ((mark & opens) == 0) {
        if (depth-- <= 1) return {Extent::End::whole, size};
        continue;
      }
      if (finds_damage && is_object[depth] && !trim_back(text.substr(0, size - 1)).ends_with(':'))
        return {Extent::End::at_damage, size - 1};
      if (++depth > json_nesting_limit)
        throw Failure("its JSON nests more than 1,024 deep, which is the limit");
      is_object[depth] = text[size - 1] == '{';
    }
  }
  return {};
}

}  // namespace zonetrace::trace::chrome
