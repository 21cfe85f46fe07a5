#include <fmt/format.h>

#include <numeric>

#include "trace/analysis/sections/sections.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/analysis/why/reason.hpp"
#include "trace/model/wall_clock.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// "a (3), b (2)", of the few that have the most.
std::string noisiest(const std::map<std::string, std::int64_t>& counts) {
  constexpr std::size_t most_shown = 4;
  std::vector<std::pair<std::string, std::int64_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& one) { return one.second; });
  std::vector<std::string> words;
  for (std::size_t i = 0; i < std::min(sorted.size(), most_shown); ++i)
    words.push_back(fmt::format("{}: {}", sorted[i].first, text::format_count(sorted[i].second)));
  return fmt::format("{}", fmt::join(words, "; "));
}

void add_line_counts(const Model& m, const std::vector<RowId>& rows, Section& section) {
  std::vector<std::int64_t> by_origin(m.log.origins.size());
  for (const RowId row : rows) ++by_origin[m.log.origin[row]];
  std::map<std::string, std::int64_t> priorities, tags, processes;
  for (std::size_t id = 0; id < by_origin.size(); ++id) {
    if (by_origin[id] == 0) continue;
    const LogOrigin& origin = m.log.origins[id];
    priorities[std::string(m.strings[origin.priority])] += by_origin[id];
    if (!m.strings[origin.tag].empty()) tags[std::string(m.strings[origin.tag])] += by_origin[id];
    if (const Upid upid = m.process_of(origin.utid); upid != none)
      processes[describe_process(m, upid)] += by_origin[id];
  }
  std::vector<std::string> counts;
  for (const char priority : log_priorities) {
    if (const std::int64_t count = priorities[{priority}])
      counts.push_back(fmt::format("{} {}", text::format_count(count), priority));
  }
  section.sentences.push_back(
      fmt::format("{}: {}.", text::format_count(std::ssize(rows), "line"), fmt::join(counts, ", ")));
  if (!tags.empty()) section.sentences.push_back("The noisiest tags are " + noisiest(tags) + ".");
  if (!processes.empty())
    section.sentences.push_back("The noisiest processes are " + noisiest(processes) + ".");
}

void add_dates(const Model& m, const std::vector<RowId>& rows, Section& section) {
  const auto clock = WallClock::of(m);
  if (!clock) return;
  const std::string_view zone = m.fact("utc_offset");
  section.sentences.push_back(fmt::format(
      "From {} to {}, {}{}.", clock->format(m.log.ts[rows.front()]), clock->format(m.log.ts[rows.back()]),
      m.fact("clock") == "local" ? "in a zone that the log does not state" : fmt::format("UTC{}", zone),
      m.fact("assumed_year").empty()
          ? ""
          : fmt::format("; it has no year, so ts counts from {}", m.fact("assumed_year"))));
}

/// The lines of one kind in which an app complains of its own frames.
struct Complaints {
  std::int64_t count = 0;
  std::int64_t most = 0;
  RowId worst = none;

  void add(RowId row, std::int64_t amount) {
    ++count;
    if (amount <= most) return;
    most = amount;
    worst = row;
  }

  std::string place(const Model& m) const {
    const Upid upid = m.process_of(m.log.origin_of(worst).utid);
    return (upid == none ? "" : " in " + describe_process(m, upid)) +
           (m.fact("clock") == "none" ? "" : " at " + describe_time(m, m.log.ts[worst]));
  }
};

void add_slow_frames(const Model& m, const std::vector<RowId>& rows, Section& section) {
  const StringId choreographer = m.strings.find("Choreographer");
  const StringId renderers[] = {m.strings.find("OpenGLRenderer"), m.strings.find("HWUI")};
  Complaints skips, daveys;
  std::string scratch;
  for (const RowId row : rows) {
    const StringId tag = m.log.origin_of(row).tag;
    if (tag != choreographer && std::ranges::count(renderers, tag) == 0) continue;
    std::string_view message = m.log.message_of(row, scratch);
    if (skip_prefix(message, "Skipped ")) {
      if (const auto frames = take_integer<std::uint32_t>(message); frames && message.starts_with(" frames"))
        skips.add(row, *frames);
    } else if (skip_prefix(message, "Davey! duration=")) {
      // A frame with flags, such as a window's first, may count from a vsync of long ago.
      const std::int64_t milliseconds = take_integer<std::uint32_t>(message).value_or(0);
      daveys.add(row, message.starts_with("ms; Flags=0,") ? milliseconds * one_millisecond : 0);
    }
  }
  if (skips.worst != none) {
    section.sentences.push_back(
        fmt::format("Main threads skipped frames {}: {}{}{}.", text::format_count(skips.count, "time"),
                    skips.count == 1 ? "" : "up to ", text::format_count(skips.most), skips.place(m)));
  }
  if (daveys.count == 0) return;
  section.sentences.push_back(
      fmt::format("{} of a frozen frame ('Davey!'){}.",
                  text::format_count(daveys.count, "line") + (daveys.count == 1 ? " tells" : " tell"),
                  daveys.worst == none ? ""
                                       : fmt::format("; the worst ordinary one took {}{}",
                                                     text::format_duration(daveys.most), daveys.place(m))));
}

void add_incident_counts(const Inquiry& inquiry, Section& section) {
  constexpr std::pair<std::string_view, std::string_view> words[] = {{"ANR", "ANRs"},
                                                                     {"kill for memory", "kills for memory"},
                                                                     {"crash", "crashes"},
                                                                     {"GC pause", "GC pauses"}};
  std::array<std::int64_t, std::size(words)> counts{};
  for (const Incident& incident : inquiry.incidents)
    counts[static_cast<std::size_t>(incident.kind)] += incident_passes(inquiry.selector, incident) ? 1 : 0;
  std::vector<std::string> parts;
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    if (counts[kind] != 0)
      parts.push_back(fmt::format("{} {}", text::format_count(counts[kind]),
                                  counts[kind] == 1 ? words[kind].first : words[kind].second));
  }
  if (!parts.empty())
    section.sentences.push_back(fmt::format("The table incident has {}.", fmt::join(parts, ", ")));
}

}  // namespace

Section log_section(Inquiry& inquiry) {
  const Model& m = inquiry.model;
  Selector selector = inquiry.selector;
  const std::vector<RowId> rows = m.log.size() == 0 ? std::vector<RowId>() : select_rows("log", selector);
  if (rows.empty()) return {};
  Section section{.command = "zonetrace logs FILE --priority W"};
  add_line_counts(m, rows, section);
  add_dates(m, rows, section);
  add_slow_frames(m, rows, section);
  add_incident_counts(inquiry, section);
  return section;
}

}  // namespace zonetrace::trace
