#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

class PlainFile : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path); }
  void write(const std::string& text, std::ios::openmode mode = std::ios::trunc) const {
    std::ofstream(path, mode) << text;
  }

  const std::string path = ::testing::TempDir() + "zonetrace-" + std::to_string(getpid()) + ".txt";
};

TEST_F(PlainFile, MayGrowOrBeDeletedAfterTheLoad) {
  write(Script().log(5, "tick: first"));
  const auto trace = Trace::load(path);
  write(Script().log(5, "tick: second"), std::ios::app);
  std::filesystem::remove(path);
  EXPECT_EQ(ask(*trace, "select args from event"), "first");
}

TEST_F(PlainFile, GivesAnErrorAndNoWrongTextIfItIsRewritten) {
  for (const std::string& replacement :
       std::vector<std::string>{"", Script().log(5, "tick: other and longer")}) {
    write(Script().log(5, "tick: first"));
    const auto trace = Trace::load(path);
    write(replacement);
    EXPECT_EQ(ask(*trace, "select count(*) from event"), "1");
    EXPECT_NE(ask(*trace, "select args from event").find("changed while it was in use"), std::string::npos);
    EXPECT_FALSE(to_string(*trace->events()));
  }
}

TEST_F(PlainFile, IsAnErrorInEveryFormatIfItShrinksDuringTheLoad) {
  const std::string name(1000, 'x');
  for (const std::string& piece : {
           "a-1 [000] 1.0: tick: " + name + "\n",
           R"({"ph":"i","ts":1,"pid":1,"tid":1,"name":")" + name + "\"}\n",
           "app 1 [000] 1.000000: 1 cycles:\n\t1234 " + name + " (/bin/app)\n\n",
       }) {
    std::string text;
    while (text.size() < 3'000'000) text += piece;
    write(text);
    // Between two records, where nothing would look damaged.
    const auto shrink = [&](auto, auto) { std::filesystem::resize_file(path, 2000 * piece.size()); };
    const auto trace = Trace::load(path, {.threads = 1, .progress = shrink});
    ASSERT_FALSE(trace) << piece.substr(0, 20);
    EXPECT_NE(trace.error().message.find("changed while it was in use"), std::string::npos);
  }
}

TEST_F(PlainFile, ReportsProgressUpToItsSize) {
  std::string text;
  while (text.size() < 1'000'000) text += Script().log(5, "tick: " + std::string(100, 'x'));
  write(text);
  std::vector<std::uint64_t> steps;
  const auto record = [&](std::uint64_t done, std::optional<std::uint64_t> total) {
    EXPECT_EQ(total, text.size());
    steps.push_back(done);
  };
  ASSERT_TRUE(Trace::load(path, {.progress = record}));
  EXPECT_GT(steps.size(), 1U);
  EXPECT_EQ(steps.back(), text.size());
}

}  // namespace
}  // namespace zonetrace::test
