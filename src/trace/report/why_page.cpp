#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/text/quantities.hpp"
#include "runtime/text/words.hpp"
#include "trace/report/log_lines.hpp"
#include "trace/report/text_page.hpp"
#include "zonetrace/reports.hpp"

namespace zonetrace {
namespace report {
namespace {

using text::format_duration;

constexpr std::size_t causes_shown = 8;
constexpr double longest_bar = 16;

double percent_of(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 100 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

std::string thread_in(const Table& table, std::size_t row) {
  // The kernel keeps only 15 bytes of a main thread's name.
  const bool is_main =
      table.at(row, "tid") == table.at(row, "pid") && !table.at(row, "process_name").is_null();
  const Value name = table.at(row, is_main ? "process_name" : "thread_name");
  return fmt::format("{} ({})", name.is_null() ? "thread" : name.text(), table.at(row, "tid").integer());
}

std::string headline(const Table& subjects, std::size_t row, const Table& causes) {
  const std::int64_t dur = subjects.at(row, "dur").integer();
  std::string text;
  if (const Value id = subjects.at(row, "slice_id"); id.is_null()) {
    text = fmt::format("{} from {}, for {}", thread_in(subjects, row),
                       text::format_timestamp(subjects.at(row, "ts").integer()), format_duration(dur));
  } else {
    text =
        fmt::format("{} (slice {}){} {} {}", subjects.at(row, "name").text(), id.integer(),
                    subjects.at(row, "tid").is_null() ? "" : " on " + thread_in(subjects, row),
                    subjects.at(row, "ended") == Value(1) ? "took" : "has no known end, and is explained for",
                    format_duration(dur));
  }
  std::map<std::string, std::int64_t> by_cause;
  for (std::size_t i = 0; i < causes.row_count(); ++i)
    by_cause[causes.at(i, "cause").text()] += causes.at(i, "dur").integer();
  std::vector<std::pair<std::string, std::int64_t>> sorted(by_cause.begin(), by_cause.end());
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  for (std::size_t i = 0; i < sorted.size() && (i == 0 || percent_of(sorted[i].second, dur) >= 0.5); ++i) {
    text += fmt::format("{} {:.0f}% {}", i == 0 ? ":" : ",", percent_of(sorted[i].second, dur),
                        in_words(sorted[i].first));
  }
  return text + ".";
}

Table breakdown(const Table& causes, std::int64_t total, bool every_cause) {
  TableBuilder table({{"cause"}, {"dur", Unit::duration}, {"share", Unit::percent}, {""}, {"detail"}});
  const auto add = [&](const Value& cause, std::int64_t dur, const Value& detail) {
    const double share = percent_of(dur, total);
    table.add_row({cause, dur, std::lround(share),
                   std::string(static_cast<std::size_t>(std::lround(share / 100 * longest_bar)), '#'),
                   detail});
  };
  const std::size_t listed =
      every_cause || causes.row_count() <= causes_shown + 1 ? causes.row_count() : causes_shown;
  std::int64_t rest = total;
  for (std::size_t row = 0; row < listed; ++row) {
    add(causes.at(row, "cause"), causes.at(row, "dur").integer(), causes.at(row, "detail"));
    rest -= causes.at(row, "dur").integer();
  }
  if (listed < causes.row_count())
    add("...", rest, fmt::format("{} smaller ones; --wide shows them", causes.row_count() - listed));
  return std::move(table).finish();
}

void add_chain(TextPage& page, const Table& chain) {
  if (chain.row_count() < 2) return;
  page.blank_line();
  page.paragraph(chain.at(chain.row_count() - 1, "unsure") == Value(1)
                     ? "What held it up (unsure: the trace has no flags, or lacks other threads' switches):"
                     : "What held it up:");
  for (std::size_t step = 0; step < chain.row_count(); ++step) {
    page.paragraph(
        fmt::format("{} was {} for {}{}: {}", thread_in(chain, step), in_words(chain.at(step, "cause")),
                    format_duration(chain.at(step, "dur").integer()), step == 0 ? "" : " of that",
                    chain.at(step, "detail").text()),
        4, fmt::format("{:>2}.", step + 1));
  }
}

void add_comparison(TextPage& page, const Table& differences, std::int64_t dur) {
  std::int64_t typical = 0;
  for (std::size_t row = 0; row < differences.row_count(); ++row)
    typical += differences.at(row, "typical_dur").integer();
  if (differences.empty() || dur - typical <= typical / 5) return;
  std::string text = fmt::format("The typical one of {} (slice {}) takes {}. This one has",
                                 differences.at(0, "instances").integer(),
                                 differences.at(0, "typical_id").integer(), format_duration(typical));
  for (std::size_t row = 0; row < std::min<std::size_t>(differences.row_count(), 2); ++row) {
    const std::int64_t extra = differences.at(row, "extra_dur").integer();
    if (row > 0 && extra < (dur - typical) / 10) break;
    text += fmt::format("{} {} more {} in {}", row == 0 ? "" : ", and", format_duration(extra),
                        in_words(differences.at(row, "cause")), differences.at(row, "in_slice").text());
  }
  page.blank_line();
  page.paragraph(text + ".");
}

void add_diagnosis(TextPage& page, const Table& diagnosis) {
  constexpr std::size_t margin = 7;
  if (diagnosis.empty() || diagnosis.at(0, "cost") == Value(0)) return;
  page.paragraph(
      fmt::format("{}: {}.", diagnosis.at(0, "diagnosis").text(), diagnosis.at(0, "detail").text()), margin,
      "Why");
  page.paragraph(diagnosis.at(0, "advice").text(), margin, "Do");
}

/// Of many lines, those of the highest priorities.
void add_log(TextPage& page, const Table& lines, bool every_line) {
  constexpr std::size_t lines_shown = 6;
  if (lines.empty()) return;
  std::vector<std::pair<std::size_t, std::size_t>> ranked;
  for (std::size_t row = 0; row < lines.row_count(); ++row)
    ranked.emplace_back(
        trace::log_priorities.size() - trace::log_priorities.find(lines.at(row, "priority").text()), row);
  std::ranges::sort(ranked);
  if (!every_line) ranked.resize(std::min(ranked.size(), lines_shown));
  std::ranges::sort(ranked, {}, [](const auto& line) { return line.second; });
  page.blank_line();
  page.paragraph(
      ranked.size() == lines.row_count()
          ? "Its process logged meanwhile:"
          : fmt::format("Its process logged {} lines meanwhile, which --wide shows. The most urgent:",
                        lines.row_count()));
  const LogLines log(lines, false);
  for (const auto& line : ranked) {
    constexpr std::size_t longest_line = 200;
    std::string text;
    log.append(text, line.second);
    std::ranges::replace(text, '\t', ' ');
    std::string_view rest = text;
    do {
      const std::string_view whole = text::take_until(rest, '\n');
      std::size_t size = every_line ? whole.size() : std::min(whole.size(), longest_line);
      while (size < whole.size() && (static_cast<unsigned char>(whole[size]) & 0xc0) == 0x80) ++size;
      page.line(fmt::format("{}{}", whole.substr(0, size), size < whole.size() ? "..." : ""), 2);
    } while (every_line && !rest.empty());
  }
}

}  // namespace

std::string_view in_words(const Value& cause) {
  constexpr std::pair<std::string_view, std::string_view> words[] = {{"running", "running"},
                                                                     {"waiting_for_cpu", "waiting for a CPU"},
                                                                     {"sleeping", "asleep"},
                                                                     {"io", "waiting for I/O"},
                                                                     {"blocked", "blocked"}};
  for (const auto& [name, phrase] : words) {
    if (cause == Value(name)) return phrase;
  }
  return "in an unknown state";
}

}  // namespace report

Result<std::string> to_string(const Explanation& explanation, const WriteOptions& options, bool every_cause) {
  using namespace report;
  TextPage page(options);
  const Table& subjects = explanation.subjects;
  const RowsByValue causes_of(explanation.causes, "slice_id");
  const RowsByValue chain_of(explanation.chain, "slice_id");
  const RowsByValue diagnosis_of(explanation.diagnoses, "slice_id");
  const RowsByValue differences_of(explanation.typical, "slice_id");
  const RowsByValue log_of(explanation.log, "slice_id");
  for (std::size_t row = 0; row < subjects.row_count(); ++row) {
    const Value id = subjects.at(row, "slice_id");
    const std::int64_t dur = subjects.at(row, "dur").integer();
    const Table causes = causes_of[id];
    if (row > 0) page.blank_line();
    page.paragraph(headline(subjects, row, causes));
    add_diagnosis(page, diagnosis_of[id]);
    if (const Value counters = subjects.at(row, "counters"); !counters.is_null())
      page.paragraph(counters.text() + ".", 7, "Means");
    page.blank_line();
    page.table(breakdown(causes, dur, every_cause));
    add_chain(page, chain_of[id]);
    add_comparison(page, differences_of[id], dur);
    add_log(page, log_of[id], every_cause);
  }
  return page.text();
}

}  // namespace zonetrace
