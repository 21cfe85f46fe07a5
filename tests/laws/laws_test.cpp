#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <random>

#include "laws/claims.hpp"
#include "laws/simulated_phone.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/import/text/line_layout.hpp"
#include "trace/model/trace_access.hpp"
#include "trace/model/words.hpp"
#include "trace/support.hpp"
#include "zonetrace/convert.hpp"
#include "zonetrace/view.hpp"

// Damage a trace, cut it or convert it: all that is then said is true of the whole trace, and what lies in
// the undamaged part is unchanged. ZONETRACE_LAW_ROUNDS=20 tries more.
namespace zonetrace::test {
namespace {

using trace::Interval;

std::string written_as(const Trace& trace, std::optional<TraceFormat> format) {
  std::string bytes;
  const TextSink sink = [&](std::string_view piece) -> Result<void> {
    bytes += piece;
    return {};
  };
  EXPECT_TRUE(format ? convert(trace, *format, sink).ok() : write_page(trace, sink).ok());
  return bytes;
}

class LawTrial {
 public:
  LawTrial(const Trace& whole, std::uint32_t seed)
      : whole_(whole),
        model_(*trace::model_of(whole)),
        truth_(whole, true),
        text_(written_as(whole, TraceFormat::systrace)),
        random_(seed) {}

  void punch_a_gap() {
    const auto [cpu, span] = any_cpu_and_time();
    SCOPED_TRACE("CPU " + std::to_string(cpu) + " loses " + describe(span));
    const Trace part = load(without(cpu, span, true));
    const auto gaps = part.table("gap").value();
    expect_laws(maybe_converted(part),
                [&](Interval time, const Value&, const Value&) { return misses_all(gaps, time); });
  }

  void stop_a_cpu() {
    const auto [cpu, span] = any_cpu_and_time();
    SCOPED_TRACE("CPU " + std::to_string(cpu) + " stops at " + describe(span));
    const Trace part = load(without(cpu, {span.from, INT64_MAX}, false));
    const auto gaps = part.table("gap").value();
    // A CPU that had next to nothing left to do cannot be told from an idle one.
    constexpr std::size_t most_unnoticed = 50;
    const bool is_noticed =
        !part.query("select * from gap where cpu = ? and ts <= ? and reason = 'early_stop'", {cpu, span.from})
             ->empty();
    if (!is_noticed && model_.sched.ts.size() - trace::model_of(part)->sched.ts.size() <= most_unnoticed)
      return;
    expect_laws(maybe_converted(part), [&, stop = span.from](Interval time, const Value&, const Value&) {
      return time.to < stop && misses_all(gaps, time);
    });
  }

  void cut_it() {
    const Interval range = random_() % 4 == 0 ? Interval{0, INT64_MAX} : any_cpu_and_time().second;
    Filter filter;
    if (range.from != 0)
      filter = {.from = std::to_string(range.from) + "ns", .to = std::to_string(range.to) + "ns"};
    const trace::RowId slice =
        model_.slice_tracks.empty() ? trace::none : random_() % model_.slices.ts.size();
    const trace::SliceTrack track = slice == trace::none ? trace::SliceTrack() : model_.slice_track(slice);
    const auto by = track.utid == trace::none || model_.process_of(track) == trace::none ? 0 : random_() % 5;
    const Value tid = by == 2 ? Value(model_.threads[track.utid].tid) : Value();
    const Value pid = by == 1 ? Value(model_.processes[model_.process_of(track)].pid) : Value();
    if (by == 1) filter.processes = {std::to_string(pid.integer())};
    if (by == 2) filter.threads = {std::to_string(tid.integer())};
    if (by == 3) filter.cpus = {any_cpu_and_time().first, any_cpu_and_time().first};
    if (by == 4) filter.names = {std::string(model_.strings[model_.slices.name[slice]])};
    SCOPED_TRACE("cut " + describe(range) + " by " + std::to_string(by) + " of thread " +
                 (by == 0 ? "-" : std::to_string(model_.threads[track.utid].tid)));
    const auto gaps = whole_.table("gap").value();
    const Result<Trace> part = cut(whole_, filter, {.keep_names = true});
    if (!part && trace::contains(part.error().message, "nothing is left")) return;
    expect_laws(maybe_converted(part.value()), [&](Interval time, const Value& its_tid,
                                                   const Value& its_pid) {
      return by < 3 && time.from >= range.from && time.to < range.to && (tid.is_null() || tid == its_tid) &&
             (pid.is_null() || pid == its_pid) && misses_all(gaps, time);
    });
  }

  void convert_it(std::optional<TraceFormat> format) {
    SCOPED_TRACE("converted to format " + std::to_string(format ? static_cast<int>(*format) : -1));
    const Trace again = load(written_as(whole_, format));
    expect_laws(again, [](Interval, const Value&, const Value&) { return true; });
    for (const char* sql : {"select * from gap", "select kind, cost, tid, pid from finding"})
      EXPECT_EQ(ask(again, sql), ask(whole_, sql));
  }

 private:
  static std::string describe(Interval span) {
    return std::to_string(span.from) + "ns to " + std::to_string(span.to) + "ns";
  }

  static bool misses_all(const Table& gaps, Interval time) {
    for (std::size_t row = 0; row < gaps.row_count(); ++row) {
      const std::int64_t from = gaps.at(row, "ts").integer();
      if (from <= time.to && from + gaps.at(row, "dur").integer() >= time.from) return false;
    }
    return true;
  }

  /// Starts at an event, so that it falls where something happens; long and short ones are equally likely.
  std::pair<std::uint32_t, Interval> any_cpu_and_time() {
    const bool has_events = !model_.events.ts.empty();
    const trace::TimeColumn& times = has_events                  ? model_.events.ts
                                     : !model_.slices.ts.empty() ? model_.slices.ts
                                                                 : model_.counters.ts;
    const std::size_t row = random_() % times.size();
    const std::int64_t length = (model_.last_ts() - model_.first_ts()) >> random_() % 10;
    return {has_events ? model_.events.cpu[row] : trace::CpuId{0}, {times[row], times[row] + length + 1}};
  }

  /// With a mark of loss where the kernel would put it: before that CPU's next event.
  std::string without(std::uint32_t cpu, Interval span, bool marked) const {
    const std::string mark = marked ? "CPU:" + std::to_string(cpu) + " [LOST EVENTS]\n" : "";
    std::string text;
    bool in_gap = false;
    for (std::string_view rest = text_; !rest.empty();) {
      const std::string_view line = trace::take_until(rest, '\n');
      const auto head = line.starts_with('#') ? std::nullopt : trace::read_line_head(line);
      if (head && head->stamp.cpu == cpu) {
        const bool is_lost = head->stamp.ts >= span.from && head->stamp.ts < span.to;
        if (std::exchange(in_gap, is_lost) && !is_lost) text += mark;
        if (is_lost) continue;
      }
      text.append(line) += '\n';
    }
    return in_gap ? text + mark : text;
  }

  Trace maybe_converted(const Trace& trace) {
    constexpr std::optional<TraceFormat> formats[] = {TraceFormat::perfetto, TraceFormat::systrace,
                                                      TraceFormat::chrome, std::nullopt};
    const std::size_t pick = random_() % 6;
    written_ = static_cast<int>(pick);
    return pick < std::size(formats) ? load(written_as(trace, formats[pick])) : trace;
  }

  void expect_laws(const Trace& part, const Assertions::IsKept& is_kept) {
    const std::vector<std::string> broken = truth_.broken_by(Assertions(part, false), is_kept);
    std::string first;
    for (std::size_t i = 0; i < std::min<std::size_t>(broken.size(), 3); ++i) first += "\n  " + broken[i];
    EXPECT_EQ(broken.size(), 0U) << "in format " << written_ << first;
  }

  const Trace whole_;
  const trace::Model& model_;
  const Assertions truth_;
  const std::string text_;
  std::mt19937 random_;
  int written_ = 0;
};

std::uint32_t rounds() {
  const char* asked = std::getenv("ZONETRACE_LAW_ROUNDS");
  return asked == nullptr ? 1 : trace::to_integer<std::uint32_t>(asked).value();
}

void try_the_laws(const Trace& whole, std::uint32_t seed, std::uint32_t times) {
  LawTrial trial(whole, seed);
  for (const TraceFormat format : {TraceFormat::perfetto, TraceFormat::systrace, TraceFormat::chrome})
    trial.convert_it(format);
  trial.convert_it(std::nullopt);
  for (std::uint32_t round = 0; round < times; ++round) {
    if (!trace::model_of(whole)->events.ts.empty()) {
      trial.punch_a_gap();
      trial.stop_a_cpu();
    }
    trial.cut_it();
    trial.cut_it();
  }
}

TEST(Laws, EveryAnalysisSaysWhatItClaims) {
  for (const trace::Analysis& analysis : trace::analyses()) {
    EXPECT_NE(analysis.claims.subject, "") << analysis.name();
    EXPECT_NE(analysis.claims.verdicts.size() + analysis.claims.amounts.size(), 0U) << analysis.name();
  }
}

TEST(Laws, AreBrokenByALossThatNothingShows) {
  const std::string whole = Script()
                                .at(0)
                                .mark(5, "B|5|Choreographer#doFrame")
                                .at(1000)
                                .mark(5, "E")
                                .mark(5, "B|5|other")
                                .at(30'000'000)
                                .mark(5, "E");
  const std::string part = Script().at(0).mark(5, "B|5|Choreographer#doFrame").at(30'000'000).mark(5, "E");
  const auto broken =
      Assertions(load(whole), true).broken_by(Assertions(load(part), false), [](auto&&...) { return false; });
  for (const char* table : {"slice is false", "frame is false", "finding is false"})
    EXPECT_EQ(std::ranges::count_if(broken, [&](const std::string& line) { return line.starts_with(table); }),
              1)
        << table;
}

TEST(Laws, HoldForSimulatedPhones) {
  for (std::uint32_t seed = 0; seed < 3 * rounds(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Trace whole = load(simulated_phone(seed));
    ASSERT_EQ(
        ask(whole,
            "select (select count(*) from startup), sum(missed) > 0, (select count(*) from gap) from frame"),
        "1,1,0");
    try_the_laws(whole, seed, 3);
  }
}

class PublicLaws : public ::testing::TestWithParam<const char*> {};

TEST_P(PublicLaws, Hold) {
  const std::filesystem::path path = std::filesystem::path(ZONETRACE_SHARED_DIR) / "traces" / GetParam();
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "needs the shared traces";
  try_the_laws(Trace::load(path).value(), 1, rounds());
}

INSTANTIATE_TEST_SUITE_P(
    Recordings, PublicLaws,
    ::testing::Values("perfetto-pixel6a-startup.pftrace", "perfetto-emulator-cpu-samples.pftrace",
                      "perfetto-galaxy-s20-sched.pftrace", "systrace-2012-linuxperfdata.html",
                      "tracedat-v7-zstd-x86.dat", "phone/perfetto-emulator-logs.pftrace",
                      "phone/perfetto-pixel2-traceur.pftrace", "phone/studio-chunks.ctrace",
                      "phone/systrace-flutter.html.gz", "phone/systrace-xiaomi-launcher.html.gz",
                      "phone/art-streaming.trace", "phone/perfetto-memory.pftrace",
                      "phone/perfetto-power-rails.pftrace"),
    [](const auto& test) { return std::to_string(test.index); });

}  // namespace
}  // namespace zonetrace::test
