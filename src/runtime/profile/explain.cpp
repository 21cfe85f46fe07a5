#include "runtime/profile/explain.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "runtime/text/escape.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::profiles {
namespace {

using text::format_count;
using text::format_duration;

constexpr std::size_t most_of_a_kind = 3;
constexpr std::size_t most_causes = 8;
constexpr std::size_t most_rows = 200;
/// With fewer, a share can be off by more than 5 points.
constexpr std::int64_t enough_samples = 400;

/// "71%", and never "0%" or "100%" for what is neither.
std::string percent_text(std::int64_t part, std::int64_t whole) {
  if (part <= 0 || whole <= 0) return "0%";
  if (part >= whole) return "100%";
  const long percent = std::lround(100 * static_cast<double>(part) / static_cast<double>(whole));
  return percent == 0 ? "<1%" : percent == 100 ? ">99%" : std::to_string(percent) + "%";
}

std::string overview(const Data& data, const CallTree& tree) {
  std::int64_t of_kind[Thread::kind_names.size()] = {};
  for (const Thread& thread : data.threads) add_to(of_kind[static_cast<int>(thread.kind)], thread.count);
  std::string places;
  for (std::size_t kind = 0; kind < Thread::kind_names.size(); ++kind) {
    if (of_kind[kind] == 0) continue;
    places += (places.empty() ? "" : " and ") + format_count(of_kind[kind], Thread::kind_names[kind]);
  }
  const std::int64_t time = tree.sum(&Measures::self);
  return format_count(tree.sum(&Measures::calls), "call") + " of " +
         format_count(static_cast<std::int64_t>(tree.path_count()), "path") + " on " + places +
         (time > 0 ? " took " + format_duration(time) + "," : "") + " in a run of " +
         format_duration(data.run.duration) + ".";
}

void add_hot_spots(const CallTree& tree, std::vector<std::string>& out) {
  const std::int64_t time = tree.sum(&Measures::self);
  const char* opening = "The most time is in ";
  for (const CallTree::Id id : tree.hottest(most_of_a_kind)) {
    const Measures& own = tree[id].measures;
    if (own.self <= time / 50) break;
    out.push_back(opening + text::printable(tree.path(id)) + ": " + (own.estimated ? "about " : "") +
                  format_duration(own.self) + " (" + percent_text(own.self, time) + ") in " +
                  format_count(own.calls, "call") +
                  (own.self < own.total ? ", outside its child zones." : "."));
    opening = "Then comes ";
  }
}

/// By how much the slowest call passed the usual one, if that is enough to be felt.
std::int64_t stutter_of(const Measures& measures) {
  const auto usual = measures.spread.percentile(50);
  if (!usual || measures.calls < 10) return 0;
  const std::int64_t excess = *measures.spread.max() - *usual;
  return excess > 1'000'000 && excess > *usual ? excess : 0;
}

void add_stutters(const CallTree& tree, std::vector<std::string>& out) {
  // A slow child makes its parents slow too, so only the innermost is named.
  std::vector<std::int64_t> within(tree.path_count() + 1);
  std::vector<std::pair<std::int64_t, CallTree::Id>> stutters;
  for (auto id = static_cast<CallTree::Id>(tree.path_count()); id > 0; --id) {
    const std::int64_t own = stutter_of(tree[id].measures);
    if (own / 2 > within[id]) stutters.emplace_back(own, id);
    within[tree[id].parent] = std::max({within[tree[id].parent], within[id], own});
  }
  std::sort(stutters.rbegin(), stutters.rend());
  stutters.resize(std::min(stutters.size(), most_of_a_kind));
  for (const auto& [excess, id] : stutters) {
    const Spread& spread = tree[id].measures.spread;
    out.push_back(text::printable(tree.path(id)) + " stutters: it usually takes " +
                  format_duration(*spread.percentile(50)) + ", but its slowest call took " +
                  format_duration(*spread.max()) + ".");
  }
}

std::string counts_text(const Causes& causes) {
  std::string out;
  const auto add = [&](std::optional<std::uint64_t> count, std::string_view what) {
    if (count.value_or(0) == 0) return;
    out += (out.empty() ? " (" : ", ") + format_count(static_cast<std::int64_t>(*count), what);
  };
  add(causes.voluntary_switches, "sleep");
  add(causes.involuntary_switches, "preemption");
  add(causes.minor_faults, "page fault");
  add(causes.major_faults, "disk page fault");
  add(causes.migrations, "migration");
  return out.empty() ? out : out + ")";
}

std::string_view advice_for(const Causes& causes) {
  if (causes.on_cpu >= causes.off_cpu) return "Only less work will make it much faster.";
  if (!causes.asleep) return "It is blocked or waiting for a CPU; this system does not tell which.";
  if (causes.asleep < causes.waiting_for_cpu) return "Run fewer threads beside it, or raise its priority.";
  return "Look for the I/O, lock or sleep that it waits for.";
}

/// Empty unless the zone opted in.
std::string causes_text(const Measures& measures) {
  if (!measures.usage) return "";
  const Causes causes = measures.usage->causes();
  return shares_text(causes) + counts_text(causes) + ". " + std::string(advice_for(causes));
}

/// Whatever the locale.
std::string with_two_decimals(double number) {
  const std::int64_t hundredths = std::llround(std::min(number, 1e15) * 100);
  return format_count(hundredths / 100) + "." + std::to_string(100 + hundredths % 100).substr(1);
}

std::string counter_text(const Measures& measures) {
  std::string out;
  const auto add = [&](const std::string& part) { out.append(out.empty() ? "" : ", ").append(part); };
  if (const auto ipc = measures.ipc()) add(with_two_decimals(*ipc) + " instructions per cycle");
  if (const auto misses = measures.count_ratio("cpu.cache_misses", "cpu.instructions"))
    add(with_two_decimals(*misses * 1000) + " cache misses per 1,000 instructions");
  const char* opening = out.empty() ? "a call counts " : "; a call counts ";
  for (const Count& count : measures.counts) {
    const std::optional<std::int64_t> value = count.estimate();
    const double each =
        static_cast<double>(value.value_or(0)) / static_cast<double>(std::max<std::int64_t>(count.calls, 1));
    const bool is_fine = each < 100 && each != std::floor(each);
    const std::string amount =
        is_fine ? with_two_decimals(each) : format_count(std::llround(std::min(each, 9e18)));
    out.append(std::exchange(opening, ", "))
        .append(value ? amount : "unknown")
        .append(" " + text::printable(count.name));
    if (count.share() < 1) out += " (counted " + percent_text(count.counted, count.wanted) + " of the time)";
  }
  return out.empty() ? out : out + ".";
}

/// Of the hottest paths of which `describe` has anything to say.
void add_details(const CallTree& tree, std::string (*describe)(const Measures&),
                 std::vector<std::string>& out) {
  std::size_t told = 0;
  for (const CallTree::Id id : tree.hottest(tree.path_count())) {
    const std::string words = describe(tree[id].measures);
    if (!words.empty() && told++ < most_causes) out.push_back(text::printable(tree.path(id)) + ": " + words);
  }
}

void add_sampling(const Run& run, const CallTree& tree, std::vector<std::string>& out) {
  const Sampling& sampling = run.sampling;
  bool estimated = false;
  for (CallTree::Id id = 1; id <= tree.path_count(); ++id)
    estimated = estimated || tree[id].measures.estimated;
  if (sampling.ticks == 0) {
    if (estimated)
      out.emplace_back("Some zones were only counted, and no sample was taken: call start_sampling.");
    return;
  }
  if (estimated) out.emplace_back("Times marked ~ are estimates from the samples.");

  const std::int64_t pace = sampling.duration / sampling.ticks;
  out.push_back("The samples cover " + percent_text(sampling.duration, run.duration) + " of the run: " +
                format_count(sampling.ticks, "tick") + ", " + format_duration(pace) + " apart, of which " +
                percent_text(sampling.busy_ticks, sampling.ticks) + " found a zone open.");
  if (sampling.ticks >= 10 && pace / 3 > sampling.interval / 2) {
    out.push_back("The sampler fell behind the " + format_duration(sampling.interval) +
                  " that was asked for: the machine is busy, or its timers are coarser.");
  }

  const std::int64_t samples = tree.sum(&Measures::samples);
  if (samples < enough_samples) {
    out.push_back(format_count(samples, "sample") + (samples == 1 ? " is" : " are") +
                  " too few to trust: run longer or sample faster, for " + format_count(enough_samples) +
                  " or more.");
  } else {
    // Two standard errors of a share of one half, which is the worst case.
    const auto points = static_cast<std::int64_t>(std::ceil(100 / std::sqrt(static_cast<double>(samples))));
    out.push_back("With " + format_count(samples, "sample") + ", a sampled share is good to about " +
                  format_count(points, "point") + ".");
  }
}

void add_overflow(const Oddities& oddities, const CallTree& tree, std::vector<std::string>& out) {
  Measures lost;
  CallTree::Id largest = CallTree::root;
  for (CallTree::Id id = 1; id <= tree.path_count(); ++id) {
    if (tree[id].name != overflow_name) continue;
    lost.merge(tree[id].measures);
    if (largest == CallTree::root || tree[id].measures.total > tree[largest].measures.total) largest = id;
  }
  if (largest == CallTree::root) return;
  const char* remedy = oddities.past_depth_cap == 0  ? "Raise max_paths, or use fewer distinct names."
                       : oddities.past_path_cap == 0 ? "Raise max_depth, or look for an enter with no leave."
                                                     : "Raise max_paths and max_depth.";
  const CallTree::Id parent = tree[largest].parent;
  out.push_back(format_count(lost.calls, "call") + " and " + format_duration(lost.self) + " (" +
                percent_text(lost.self, tree.sum(&Measures::self)) + ") went to _overflow" +
                (parent == CallTree::root ? "" : ", most under " + text::printable(tree[parent].name)) +
                ". " + remedy);
}

void add_clock(const Run& run, const CallTree& tree, std::vector<std::string>& out) {
  if (run.clock_step < 10) return;
  for (CallTree::Id id = 1; id <= tree.path_count(); ++id) {
    const auto shortest = tree[id].measures.spread.min();
    if (!shortest || *shortest / 10 >= run.clock_step) continue;
    out.push_back("The clock (" + text::printable(run.clock) + ") moves in steps of " +
                  format_duration(run.clock_step) +
                  ": for zones near that, trust the totals but not the minimum or percentiles.");
    return;
  }
}

/// The name comes last, so that it needs no width.
using TreeRow = std::array<std::string, 9>;

TreeRow tree_row(const CallTree::Node& node, std::int64_t all_time, bool sampled) {
  const Measures& own = node.measures;
  const std::string mark = own.estimated ? "~" : "";
  const auto maybe = [](std::optional<std::int64_t> time) { return time ? format_duration(*time) : ""; };
  return {mark + format_duration(own.total),
          mark + format_duration(own.self),
          percent_text(own.self, all_time),
          format_count(own.calls),
          sampled ? format_count(own.samples) : "",
          maybe(own.spread.percentile(50)),
          maybe(own.spread.percentile(99)),
          maybe(own.spread.max()),
          std::string(2 * std::size_t{node.level - 1}, ' ') + text::printable(node.name)};
}

/// An indented table of the paths.
std::string tree_text(const CallTree& tree) {
  const std::int64_t all_time = tree.sum(&Measures::self);
  const bool sampled = tree.sum(&Measures::samples) > 0;
  // A parent's total is never below its child's, so the largest paths form a tree.
  std::vector<bool> shown(tree.path_count() + 1);
  for (const CallTree::Id id : tree.hottest(most_rows, &Measures::total)) shown[id] = true;
  std::vector<TreeRow> rows;
  for (const CallTree::Id id :
       tree.depth_first([&](auto a, auto b) { return tree[a].measures.total > tree[b].measures.total; })) {
    if (shown[id]) rows.push_back(tree_row(tree[id], all_time, sampled));
  }

  const TreeRow header = {"TOTAL", "SELF", "SHARE", "CALLS", "SAMPLES", "MEDIAN", "P99", "MAX", "ZONE"};
  std::array<std::size_t, header.size() - 1> widths = {};
  for (const TreeRow& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (!row[i].empty()) widths[i] = std::max({widths[i], row[i].size(), header[i].size()});
    }
  }
  rows.insert(rows.begin(), header);
  std::string out;
  for (const TreeRow& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (widths[i] > 0) out.append(widths[i] - row[i].size(), ' ').append(row[i]).append("  ");
    }
    out.append(row.back()).append("\n");
  }
  if (tree.path_count() > most_rows) {
    out += "... and " +
           format_count(static_cast<std::int64_t>(tree.path_count() - most_rows), "smaller path") + "\n";
  }
  return out;
}

}  // namespace

std::string shares_text(const Causes& causes) {
  std::vector<std::pair<std::chrono::nanoseconds, std::string_view>> parts = {{causes.on_cpu, "on the CPU"}};
  if (causes.asleep && causes.waiting_for_cpu) {
    parts.emplace_back(*causes.asleep, "asleep");
    parts.emplace_back(*causes.waiting_for_cpu, "waiting for a CPU");
  } else {
    parts.emplace_back(causes.off_cpu, "off the CPU");
  }
  std::sort(parts.rbegin(), parts.rend());
  const std::int64_t whole = (causes.on_cpu + causes.off_cpu).count();
  std::string out;
  for (const auto& [time, what] : parts) {
    if (!out.empty() && time.count() <= whole / 200) break;
    out.append(out.empty() ? "" : ", ").append(percent_text(time.count(), whole)).append(" ").append(what);
  }
  return out;
}

std::vector<std::string> doubts(const Run& run, const CallTree& tree) {
  std::vector<std::string> out;
  add_sampling(run, tree, out);
  add_overflow(run.oddities, tree, out);
  add_clock(run, tree, out);
  if (const std::int64_t open = tree.sum(&Measures::open_calls); open > 0) {
    out.push_back("Still open, and counted with the time so far: " + format_count(open, "zone") + ".");
  }
  if (run.oddities.unmatched_leaves > 0) {
    out.push_back(format_count(run.oddities.unmatched_leaves, "leave") +
                  " found nothing open: look for a leave with no enter.");
  }
  if (run.oddities.abandoned_zones > 0) {
    out.push_back(format_count(run.oddities.abandoned_zones, "zone") +
                  " had no leave, and ended with the zone or thread around.");
  }
  for (const std::string& note : run.notes) out.push_back(text::printable(note));
  return out;
}

std::string explain(const Data& data) {
  const CallTree tree = data.merged();
  std::vector<std::string> sentences = {tree.path_count() > 0 ? overview(data, tree)
                                                              : "No zone has been entered."};
  add_hot_spots(tree, sentences);
  add_stutters(tree, sentences);
  add_details(tree, causes_text, sentences);
  add_details(tree, counter_text, sentences);
  for (std::string& doubt : doubts(data.run, tree)) sentences.push_back(std::move(doubt));
  std::string out;
  for (const std::string& sentence : sentences) out.append(sentence).append("\n");
  return tree.path_count() > 0 ? out + "\n" + tree_text(tree) : out;
}

}  // namespace zonetrace::profiles
