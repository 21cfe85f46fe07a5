#include "trace/import/text/scan.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>

namespace zonetrace::trace::scan {
namespace {

template <unsigned vectors>
void expect_plain_answer(const char* bytes, char wanted) {
  std::uint64_t expected = 0;
  for (unsigned i = 0; i < 16 * vectors; ++i) expected |= std::uint64_t{bytes[i] == wanted} << i;
  EXPECT_EQ(Native::matches<vectors>(bytes, wanted), expected);
  EXPECT_EQ(Portable::matches<vectors>(bytes, wanted), expected);
}

TEST(Scan, VectorAndPortablePathsEqualAPlainLoop) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const auto wanted = static_cast<char>(random());
    // Bytes that differ from the wanted one in one bit are what word tricks get wrong.
    std::string bytes(2 * block, wanted);
    for (char& byte : bytes) byte = static_cast<char>(byte ^ (1U << random() % 11));
    const char* start = bytes.data() + random() % block;
    expect_plain_answer<3>(start, wanted);
    expect_plain_answer<4>(start, wanted);
  }
}

TEST(Scan, FindStopsAtTheEndOfItsRange) {
  for (std::size_t at = 0; at < 200; ++at) {
    std::string bytes(200 + padding, 'a');
    bytes[at] = ':';
    const char* begin = bytes.data();
    EXPECT_EQ(find(begin, begin + 200, ':'), begin + at);
    EXPECT_EQ(find(begin, begin + at / 2, ':'), begin + at / 2);
  }
}

}  // namespace
}  // namespace zonetrace::trace::scan
