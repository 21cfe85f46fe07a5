#include <gtest/gtest.h>

#include "runtime/text/escape.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::text {
namespace {

TEST(Quantities, DurationsKeepThreeDigits) {
  const std::pair<std::int64_t, const char*> cases[] = {
      {0, "0 ns"},
      {999, "999 ns"},
      {1000, "1.00 us"},
      {999'499, "999 us"},
      {999'500, "1.00 ms"},
      {41'234'567, "41.2 ms"},
      {-2'500, "-2.50 us"},
      {7'420'000'000, "7.42 s"},
      {86'400'000'000'000, "86400 s"},
      {INT64_MIN, "-9223372037 s"},
  };
  for (const auto& [nanoseconds, expected] : cases) EXPECT_EQ(format_duration(nanoseconds), expected);
}

TEST(Quantities, SizesHaveTheUnitThatFits) {
  const std::pair<std::int64_t, std::string_view> cases[] = {
      {0, "0 B"},
      {1023, "1023 B"},
      {48 << 10, "48 KiB"},
      {1280 << 10, "1.25 MiB"},
      {-1536, "-1.5 KiB"},
      {17'423'348, "16.6 MiB"},
      {1010 << 20, "1010 MiB"},
      {102'350, "100 KiB"},
      {INT64_MIN, "-8388608 TiB"},
  };
  for (const auto& [bytes, expected] : cases) EXPECT_EQ(format_bytes(bytes), expected);
}

TEST(Quantities, TimestampsLoseNoDigit) {
  EXPECT_EQ(format_timestamp(14186'690000'000), "14186.690000");
  EXPECT_EQ(format_timestamp(1700000000'999999901), "1700000000.999999901");
  EXPECT_EQ(format_timestamp(5000, true), "0.000005000");
}

TEST(Quantities, CountsAreGrouped) {
  EXPECT_EQ(format_count(999), "999");
  EXPECT_EQ(format_count(-123456), "-123,456");
  EXPECT_EQ(format_count(1, "event"), "1 event");
  EXPECT_EQ(format_count(1234567, "event"), "1,234,567 events");
}

TEST(Quantities, TypedDurationsAreExact) {
  const std::pair<const char*, std::int64_t> good[] = {
      {"250ms", 250'000'000},
      {"1.5 S", 1'500'000'000},
      {".5us", 500},
      {"2min", 120'000'000'000},
      {"1700000000.999999901", 1700000000'999999901},
      {"9223372036854775807ns", INT64_MAX},
      {"1.000ns", 1},
  };
  for (const auto& [typed, expected] : good) EXPECT_EQ(parse_duration(typed), expected) << typed;
  for (const char* bad :
       {"", ".", "ms", "-1s", "1.2.3", "1,5s", "5 weeks", "0.5ns", "9223372036.854775808"}) {
    EXPECT_EQ(parse_duration(bad), std::nullopt) << bad;
  }
}

TEST(Escape, JsonIsValidWhateverTheBytes) {
  struct Case {
    std::string_view why, text, expected;
  };
  constexpr Case cases[] = {
      {"quotes and backslashes", R"(a"b\c)", R"("a\"b\\c")"},
      {"control characters", "\x1b\n", R"("\u001b\u000a")"},
      {"whole characters stay", "caf\xc3\xa9", "\"caf\xc3\xa9\""},
      {"the kernel cut a character in two", "a\xe6\xb8", R"("a\ufffd\ufffd")"},
      {"a surrogate is not UTF-8", "\xed\xa0\x80", R"("\ufffd\ufffd\ufffd")"},
  };
  for (const Case& c : cases) {
    std::string json;
    append_json_string(json, c.text);
    EXPECT_EQ(json, c.expected) << c.why;
  }
}

TEST(Escape, NothingPrintableSteersATerminal) {
  EXPECT_EQ(printable("a\x1b[2Jb\r"), R"(a\x1b[2Jb\x0d)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(printable("\xe6\xb8\xb2 ok"), "\xe6\xb8\xb2 ok");
}

}  // namespace
}  // namespace zonetrace::text
