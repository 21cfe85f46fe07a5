#include <gtest/gtest.h>

#include <filesystem>

#include "trace/support.hpp"
#include "zonetrace/reports.hpp"

namespace zonetrace::test {
namespace {

std::string default_subjects(const Trace& trace, const Filter& filter,
                             const std::vector<std::string>& columns) {
  return rows_of(trace.explain({filter}, 6)->subjects, columns);
}

/// A slice of a thread that is called `task`; times are in ms.
std::string slice_of_task(const std::string& task, int tid, const std::string& name, int from, int to,
                          int pid = 0) {
  const auto line = [&](int when, const std::string& marker) {
    return task + "-" + std::to_string(tid) + " [000] .... 1." + std::to_string(1000 + when).substr(1) +
           "000: tracing_mark_write: " + marker + "\n";
  };
  return line(from, "B|" + std::to_string(pid == 0 ? tid : pid) + "|" + name) + line(to, "E");
}

TEST(DefaultSubjects, LeaveOutTheRecorderUnlessItIsAskedFor) {
  const Trace trace =
      load(slice_of_task("atrace", 3, "dump", 0, 90) + slice_of_task("game", 5, "load", 100, 110));
  EXPECT_EQ(default_subjects(trace, {}, {"name"}), "load");
  EXPECT_EQ(default_subjects(trace, {.processes = {"atrace"}}, {"name"}), "dump");
}

TEST(DefaultSubjects, LeaveOutCallbacksThatDrewNothing) {
  const Trace trace = load(slice_of_task("idler", 3, "Choreographer#doFrame", 0, 90) +
                           slice_of_task("app", 5, "Choreographer#doFrame", 100, 104) +
                           slice_of_task("RenderThread", 6, "DrawFrame", 103, 109, 5));
  EXPECT_EQ(default_subjects(trace, {}, {"tid"}), "6; 5");
  EXPECT_EQ(default_subjects(trace, {.processes = {"idler"}}, {"tid"}), "");
}

TEST(DefaultSubjects, BeginWithTheStartOfAnAppWhoseProcessHasAnotherName) {
  Script s;
  s.at(1000 * ms)
      .mark(1, "S|1|launching: org.example.longname|0")
      .at(1020 * ms)
      .mark(1, "F|1|launching: org.example.longname|0");
  const Trace trace = load(std::string(s) + slice_of_task("zygote64", 5, "activityResume", 5, 10) +
                           slice_of_task("zygote64", 5, "Choreographer#doFrame", 30, 90));
  for (const std::string app : {"org.example.longname", "xample.longname", "5"}) {
    EXPECT_EQ(default_subjects(trace, {.processes = {app}}, {"name"}),
              "launching: org.example.longname; Choreographer#doFrame")
        << app;
    EXPECT_TRUE(trace.why({{.processes = {app}}})->notes().empty()) << app;
  }
}

TEST(DefaultSubjects, AreTheLaunchersDroppedFramesAndNotThoseQueuedBehindThem) {
  const std::string path = ZONETRACE_SHARED_DIR "/traces/phone/systrace-xiaomi-launcher.html.gz";
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "the shared recordings are not here";
  const Table subjects = Trace::load(path)->explain({{.processes = {"3553"}}}, 8)->subjects;
  std::vector<std::int64_t> microseconds;
  for (std::size_t row = 0; row < subjects.row_count(); ++row) {
    if (subjects.at(row, "tid") == Value(3553))
      microseconds.push_back(subjects.at(row, "ts").integer() / 1000);
  }
  std::ranges::sort(microseconds);
  EXPECT_EQ(microseconds, (std::vector<std::int64_t>{28306207627, 28306295952, 28306374177, 28306474314}));
}

TEST(DefaultSubjects, AFrameWithNoSliceIsExplainedAsAStretchOfTheThreadThatHeldItUp) {
  const std::string path = ZONETRACE_SHARED_DIR "/traces/phone/systrace-flutter.html.gz";
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "the shared recordings are not here";
  EXPECT_NE(default_subjects(Trace::load(path).value(), {}, {"slice_id", "tid"}).find("NULL,1307"),
            std::string::npos);
}

}  // namespace
}  // namespace zonetrace::test
