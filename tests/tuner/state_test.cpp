#include <filesystem>
#include <fstream>
#include <random>

#include "runtime/files/open_file.hpp"
#include "runtime/text/json_value.hpp"
#include "runtime/tuner/state_file.hpp"
#include "tuner/support.hpp"

namespace zonetrace::tuner_tests {
namespace {

std::string replaced(std::string text, std::string_view part, std::string_view by) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += by.size()) {
    text.replace(at, part.size(), by);
  }
  return text;
}

std::string taught_state(const TunerOptions& settings = {}) {
  Choice sort = three_sorts(settings);
  teach(sort, {3, 1, 2});
  return sort.json();
}

/// The file must never be edited: it stands for those that users have.
std::string version_1_for_this_device() {
  return replaced(*tuning::read_state_file(ZONETRACE_SOURCE_DIR "/tests/promises/0.1/stored/tuner.json"),
                  "Example phone, arm64, 8 CPUs", tuning::this_device());
}

std::array<Tuner, 3> tuners_of_version_1() {
  return {three_sorts({.tag = "1.0"}), Fit("blur", {Range::doubling("tile", 8, 256), {"threads", 1, 4}}),
          Budget("solver", {"iterations", 1, 40}, std::chrono::milliseconds(4))};
}

class TunerFile : public testing::Test {
 protected:
  ~TunerFile() override { std::filesystem::remove(file); }
  const std::filesystem::path file =
      files::utf8_path(testing::TempDir() + "tun\xc3\xa9r-" + std::to_string(std::random_device()()));
};

TEST(TunerState, OfVersion1StillLoads) {
  auto [sort, blur, solver] = tuners_of_version_1();
  for (Tuner* tuner : {&sort, &blur, &solver}) {
    EXPECT_EQ(problem_of(tuner->load_json(version_1_for_this_device())), "none");
  }
  EXPECT_EQ(sort.label(sort.best({.size = 20})), "insertion");
  EXPECT_EQ(sort.label(sort.best({.size = 3000})), "radix");
  EXPECT_EQ(sort.label(sort.best({.size = 3000, .key = "nearly sorted"})), "merge");
  EXPECT_EQ(blur.label(blur.best()), "tile=64 threads=3");
  EXPECT_HAS(blur.explain(), "tile=256 threads=4 has failed: out of memory.");
  EXPECT_EQ(solver.best().value, 16);
}

TEST(TunerState, SparesTheNextRunItsLearningButNotItsWatch) {
  Choice sort("sort", {"merge", "insertion", "radix"});
  ASSERT_TRUE(sort.load_json(taught_state())) << "options are known by name, in any order";
  EXPECT_GE(teach(sort, {2, 3, 1}, 20)[2], 19);
  teach(sort, {2, 3, 5}, 100);
  EXPECT_EQ(sort.label(sort.best()), "merge");
}

TEST(TunerState, KeepsAnyNameAsText) {
  const std::string name = "\"a\\\n\x1b[2J\xff\xc3\xa9";
  Choice first(name, {"plain", name}), second(name, {"plain", name});
  teach(first, {2, 1}, 50, {.key = name});
  ASSERT_EQ(problem_of(second.load_json(first.json())), "none");
  EXPECT_EQ(second.best({.key = name}).index, 1);
  EXPECT_EQ(second.explain().find('\x1b'), std::string::npos);
}

TEST(TunerState, IsSetAsideWithAReason) {
  const std::string good = taught_state();
  const std::pair<std::string, const char*> cases[] = {
      {replaced(good, "CPUs", "GPUs"), "it is from another device"},
      {replaced(good, "merge", "heap"), "it is for other options: a choice of insertion, radix, heap"},
      {replaced(good, "\"sort\"", "\"other\""), "it holds no tuner called 'sort'"},
      {replaced(good, "\"time\"", "\"cpu.cycles\""), "its cost is cpu.cycles and not time"},
      {taught_state({.tag = "2.0"}), "its tag is '2.0' and not ''"},
      {replaced(good, "\"version\":1", "\"version\":2"), "version 2 is newer"},
      {replaced(good, "zonetrace-tuner", "zonetrace-profile"), "no tuner's state"},
      {replaced(good, "\"weight\":", "\"weight\":-"), "\"weight\" has a wrong value"},
      {replaced(good, "\"best\":\"radix\"", "\"best\":\"heap\""), "'heap' is not among"},
      {good.substr(0, good.size() / 2), "cut off"},
      {"", "it is empty"},
      {std::string(100'000, '['), "more than 32 deep"}};
  Choice sort = three_sorts();
  teach(sort, {3, 2, 1});
  for (const auto& [text, reason] : cases) {
    EXPECT_HAS(problem_of(sort.load_json(text)), reason);
    EXPECT_HAS(notes_of(sort), reason);
    EXPECT_EQ(sort.best().index, 2) << reason;
  }
  EXPECT_EQ(problem_of(sort.load_json("\xef\xbb\xbf" + replaced(good, "\n", "\r\n\r\n"))), "none");
  EXPECT_EQ(notes_of(sort), "");
}

TEST(TunerState, WithAnyNumbersNeverStopsTheProgram) {
  const std::string good = version_1_for_this_device();
  const char* numbers[] = {"0", "1", "1e-300", "1e140", "-1e140", "4e18", "999", "0.5"};
  std::mt19937 random(1);
  int loaded = 0;
  for (int round = 0; round < 60; ++round) {
    std::string text = good;
    for (int change = 0; change < 4; ++change) {
      const std::size_t colon = text.find("\":", 60 + random() % (text.size() - 100)) + 2;
      const std::size_t length = text.find_first_not_of("0123456789.e+-", colon) - colon;
      if (length > 0) text.replace(colon, length, numbers[random() % std::size(numbers)]);
    }
    for (Tuner& tuner : tuners_of_version_1()) {
      if (!tuner.load_json(text)) continue;
      ++loaded;
      for (int i = 0; i < 60; ++i) {
        const Pick pick = tuner.pick({.size = tuner.best().value == 0 ? 3000U : 0U});
        ASSERT_NE(tuner.label(pick), "") << text;
        tuner.report(pick, 1e6);
      }
      EXPECT_EQ(tuner.explain().find("nan"), std::string::npos) << text;
      EXPECT_EQ(problem_of(tuner.load_json(tuner.json())), "none") << text;
    }
  }
  EXPECT_GT(loaded, 30);
}

TEST_F(TunerFile, HoldsSeveralTunersAndDevices) {
  Choice sort = three_sorts(), other("other", {"a", "b"});
  EXPECT_HAS(problem_of(sort.load(file)), "cannot be read");
  std::ofstream(file) << replaced(taught_state(), "CPUs", "GPUs");
  teach(sort, {3, 2, 1});
  teach(other, {2, 1});
  ASSERT_TRUE(sort.save(file) && other.save(file) && sort.save(file));
  EXPECT_EQ(tuning::read_states(*tuning::read_state_file(file))->size(), 3);
  Choice next = three_sorts();
  ASSERT_TRUE(next.load(file));
  EXPECT_HAS(next.explain(),
             "It chose merge, which costs 67% less than the first option (insertion).\n100 runs;");
}

TEST_F(TunerFile, IsReplacedIfDamagedAndKeptIfNewer) {
  std::ofstream(file) << "{\"format\":\"zonetrace-tu";
  EXPECT_TRUE(three_sorts().save(file));
  std::ofstream(file) << replaced(taught_state(), "\"version\":1", "\"version\":2");
  EXPECT_HAS(problem_of(three_sorts().save(file)), "version 2 is newer");
  EXPECT_HAS(*tuning::read_state_file(file), "\"version\":2");
}

TEST_F(TunerFile, IsKeptIfItCannotBeRead) {
  std::ofstream(file) << taught_state();
  constexpr std::uintmax_t too_large = 17 << 20;
  std::filesystem::resize_file(file, too_large);
  EXPECT_HAS(problem_of(three_sorts().save(file)), "larger than 16 MiB");
  EXPECT_EQ(std::filesystem::file_size(file), too_large);
}

TEST(JsonValue, ReadsWhatTheStandardAllowsAndNoMore) {
  const auto read =
      text::parse_json(R"( {"a": [-1.5e3, 0.001, true, null], "b": "\u00e9\ud83d\ude00\/\n"} )");
  ASSERT_TRUE(read);
  EXPECT_EQ(read->find("a")->items[0].number, -1500);
  EXPECT_EQ(read->find("a")->items[1].number, 0.001);
  EXPECT_EQ(read->find("b")->text, "\xc3\xa9\xf0\x9f\x98\x80/\n");
  for (const char* wrong :
       {"01", "1.", "1e999", "[1,]", "{\"a\" 1}", "\"\\ud83d\"", "\"\xff\"", "[] []", "nan"}) {
    EXPECT_FALSE(text::parse_json(wrong)) << wrong;
  }
}

}  // namespace
}  // namespace zonetrace::tuner_tests
