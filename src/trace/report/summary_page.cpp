#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runtime/cpu/words.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/report/text_page.hpp"
#include "zonetrace/reports.hpp"

namespace zonetrace {
namespace report {
namespace {

constexpr std::size_t label_width = 9;

/// How much of each part the page shows.
struct Extent {
  std::size_t findings;
  std::size_t processes;
  bool harmless_diagnostics;
  /// Or only the first sentence of each.
  bool whole_sections = false;
};
constexpr Extent whole_page{SIZE_MAX, 10, true};
constexpr Extent shorter_pages[] = {{5, 4, false}, {5, 2, false}, {4, 4, false}, {4, 2, false}, {3, 4, false},
                                    {3, 2, false}, {3, 0, false}, {2, 2, false}, {2, 0, false}};

std::string class_in_words(const std::string& core_class) {
  return core_class == "efficiency" ? "little" : core_class == "performance" ? "big" : core_class;
}

std::string describe_cpus(const Summary& summary) {
  struct Group {
    cpu::CpuList cpus;
    std::int64_t max_khz = 0;
  };
  std::map<std::pair<std::int64_t, std::string>, Group> groups;
  const Table& cpus = summary.cpus;
  for (std::size_t row = 0; row < cpus.row_count(); ++row) {
    const Value cluster = cpus.at(row, "cluster");
    const Value core_class = cpus.at(row, "class");
    if (cluster.is_null() && core_class.is_null()) continue;
    const std::string class_name = core_class.is_null() ? "" : " " + class_in_words(core_class.text());
    Group& group = groups[{cluster.is_null() ? INT64_MAX : cluster.integer(), class_name}];
    group.cpus.push_back(static_cast<int>(cpus.at(row, "cpu").integer()));
    if (const Value khz = cpus.at(row, "max_khz"); !khz.is_null())
      group.max_khz = std::max(group.max_khz, khz.integer());
  }
  std::string text = std::to_string(cpus.row_count());
  if (const Value busy = summary.overview.at(0, "busy"); !busy.is_null())
    text += fmt::format(", {:.0f}% busy", busy.real());
  for (const auto& [key, group] : groups) {
    if (key.second.empty() && group.max_khz == 0) continue;
    text += fmt::format("; {}{}", cpu::format_cpu_list(group.cpus), key.second);
    if (group.max_khz > 0) text += fmt::format(" up to {:.2f} GHz", static_cast<double>(group.max_khz) / 1e6);
  }
  return text;
}

void add_paragraph(TextPage& page, std::string_view label, std::string_view sentence) {
  page.paragraph(sentence, label_width, label);
}

void add_trust(TextPage& page, const Summary& summary, const Extent& extent) {
  const bool good = summary.overview.at(0, "trust") == Value("good");
  const Table& diagnostics = summary.diagnostics;
  const bool is_harmed = !RowsByValue(diagnostics, "harmful")[1].empty();
  add_paragraph(page, "Trust",
                good        ? "good: no sign of lost events, and all of it was understood"
                : is_harmed ? "partial:"
                            : "partial: no sign of lost events, but not all of the file was read");
  for (const std::int64_t harmful : {1, 0}) {
    if (harmful == 0 && !extent.harmless_diagnostics) break;
    std::string_view label = harmful != 0 ? "" : "Also";
    for (std::size_t row = 0; row < diagnostics.row_count(); ++row) {
      if (diagnostics.at(row, "harmful").integer() != harmful) continue;
      const Value advice = diagnostics.at(row, "advice");
      const std::string detail = diagnostics.at(row, "detail").text();
      add_paragraph(page, std::exchange(label, {}),
                    advice.is_null() ? detail : detail + ". " + advice.text());
    }
  }
  for (std::size_t row = 0; row < summary.hints.row_count(); ++row) {
    add_paragraph(page, row == 0 ? "Lacks" : "", summary.hints.at(row, "advice").text());
  }
}

Table busiest(const Table& all, std::size_t processes_shown) {
  TableBuilder shown(
      {{"process"}, {"pid"}, {"cpu time", Unit::duration}, {"of one cpu", Unit::percent}, {"events"}});
  const std::size_t listed = all.row_count() <= processes_shown + 1 ? all.row_count() : processes_shown;
  for (std::size_t row = 0; row < listed; ++row) {
    Value name = all.at(row, "name");
    if (const Value tid = all.at(row, "tid"); !tid.is_null()) {
      name = fmt::format("{}{}(thread {})", name.is_null() ? "" : name.text(), name.is_null() ? "" : " ",
                         tid.integer());
    }
    shown.add_row(
        {name, all.at(row, "pid"), all.at(row, "cpu_dur"), all.at(row, "share"), all.at(row, "events")});
  }
  if (listed == all.row_count()) return std::move(shown).finish();

  const auto rest = [&](std::string_view column) {
    if (all.at(listed, column).is_null()) return Value();
    double real = 0;
    std::int64_t integer = 0;
    for (std::size_t row = listed; row < all.row_count(); ++row) {
      const Value value = all.at(row, column);
      real += value.real();
      integer += value.is_integer() ? value.integer() : 0;
    }
    return all.at(listed, column).is_integer() ? Value(integer) : Value(real);
  };
  shown.add_row({fmt::format("... {} more", all.row_count() - listed),
                 {},
                 rest("cpu_dur"),
                 rest("share"),
                 rest("events")});
  return std::move(shown).finish();
}

/// The sentences on one process make one paragraph.
void add_headline(TextPage& page, const Table& headline) {
  std::string_view label = "Seen";
  for (std::size_t row = 0; row < headline.row_count();) {
    const Value pid = headline.at(row, "pid");
    if (headline.at(row, "topic") == Value("verdict")) label = "Verdict";
    std::string sentences = headline.at(row, "detail").text();
    while (++row < headline.row_count() && !pid.is_null() && headline.at(row, "pid") == pid)
      sentences += ' ' + headline.at(row, "detail").text();
    add_paragraph(page, std::exchange(label, {}), sentences);
  }
}

void add_command(TextPage& page, std::string command, const std::string& path) {
  constexpr std::string_view placeholder = "FILE";
  page.line(command.replace(command.find(placeholder), placeholder.size(), shell_quoted(path)), label_width);
}

void add_sections(TextPage& page, const Table& sections, const std::string& path, bool in_full) {
  for (std::size_t row = 0; row < sections.row_count();) {
    const Value subject = sections.at(row, "subject");
    const Value command = sections.at(row, "command");
    add_paragraph(page, subject.text(), sections.at(row, "detail").text());
    while (++row < sections.row_count() && sections.at(row, "subject") == subject) {
      if (in_full) add_paragraph(page, "", sections.at(row, "detail").text());
    }
    if (in_full && !command.is_null()) add_command(page, command.text(), path);
  }
}

/// Frames, starts or findings.
bool has_more_urgent_news(const Summary& summary) {
  return summary.headline.row_count() > 1 || !summary.findings.empty();
}

void add_findings(TextPage& page, const Table& findings, const std::string& path, std::size_t most) {
  for (std::size_t row = 0; row < std::min(findings.row_count(), most); ++row) {
    page.blank_line();
    add_paragraph(
        page, fmt::format("{}.", row + 1),
        fmt::format("{}. [{}]", findings.at(row, "detail").text(), findings.at(row, "diagnosis").text()));
    const std::string advice = findings.at(row, "advice").text();
    std::size_t first = 0;
    while (!findings.at(first, "advice").text().starts_with(advice)) ++first;
    add_paragraph(page, "  Do",
                  first == row ? advice : fmt::format("The same as for finding {}.", first + 1));
    add_command(page, findings.at(row, "command").text(), path);
  }
  if (findings.row_count() <= most) return;
  std::vector<std::string> kinds;
  for (std::size_t row = most; row < findings.row_count(); ++row) {
    const std::string kind = findings.at(row, "kind").text();
    if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
  }
  add_paragraph(page, "More",
                fmt::format("--wide shows {} more: {}", findings.row_count() - most, fmt::join(kinds, ", ")));
}

Result<std::string> summary_page(const Summary& summary, const std::string& path, const WriteOptions& options,
                                 const Extent& extent) {
  const auto number = [&](std::string_view column) { return summary.overview.at(0, column).integer(); };
  TextPage page(options);
  const bool sections_lead = !has_more_urgent_news(summary);
  if (sections_lead) add_sections(page, summary.sections, path, true);
  add_headline(page, summary.headline);
  add_findings(page, summary.findings, path, extent.findings);
  page.blank_line();
  add_paragraph(
      page, "Trace",
      fmt::format("{}: {}, {} ({} to {})", path == "-" ? "standard input" : path,
                  summary.overview.at(0, "format").text(), text::format_duration(number("dur")),
                  text::format_timestamp(number("first_ts")), text::format_timestamp(number("last_ts"))));
  std::string rows = number("events") == 0 ? "" : text::format_count(number("events"), "event") + ", ";
  rows += text::format_count(number("slices"), "slice");
  if (number("samples") != 0) rows += ", " + text::format_count(number("samples"), "stack sample");
  add_paragraph(
      page, "Holds",
      fmt::format("{}, {} in {} known process{}", rows, text::format_count(number("threads"), "thread"),
                  text::format_count(number("processes")), number("processes") == 1 ? "" : "es"));
  if (!summary.cpus.empty()) add_paragraph(page, "CPUs", describe_cpus(summary));
  if (!sections_lead) add_sections(page, summary.sections, path, extent.whole_sections);
  add_trust(page, summary, extent);
  if (!summary.processes.empty() && extent.processes > 0) {
    page.blank_line();
    page.table(busiest(summary.processes, extent.processes));
  }
  return page.text();
}

/// A command is never broken, so the terminal wraps it.
std::size_t lines_on_screen(std::string_view page, std::size_t columns) {
  std::size_t lines = 0;
  while (!page.empty()) {
    const std::size_t length = std::min(page.find('\n'), page.size() - 1);
    lines += std::max<std::size_t>((length + columns - 1) / columns, 1);
    page.remove_prefix(length + 1);
  }
  return lines;
}

/// The fullest that fits a screen, or else the briefest. It is the same at any width and for any path.
Extent extent_for_one_screen(const Summary& summary) {
  constexpr std::size_t screen_columns = 100;
  constexpr std::size_t screen_lines = 40;
  constexpr std::size_t usual_path_length = 40;
  for (const Extent& extent : shorter_pages) {
    const auto page =
        summary_page(summary, std::string(usual_path_length, 'x'), {.width = screen_columns}, extent);
    if (page && lines_on_screen(*page, screen_columns) <= screen_lines) return extent;
  }
  return shorter_pages[std::size(shorter_pages) - 1];
}

}  // namespace
}  // namespace report

Result<std::string> to_string(const Summary& summary, const std::string& path, const WriteOptions& options,
                              bool everything) {
  using namespace report;
  Extent extent = everything || summary.findings.empty() ? whole_page : extent_for_one_screen(summary);
  extent.whole_sections = everything;
  return summary_page(summary, path, options, extent);
}

}  // namespace zonetrace
