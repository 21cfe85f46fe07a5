#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/profile/explain.hpp"
#include "runtime/text/escape.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::profiles {
namespace {

using text::format_count;
using text::format_duration;

constexpr std::size_t most_of_a_kind = 3;
constexpr std::size_t most_causes = 8;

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

void add_causes(const CallTree& tree, std::vector<std::string>& out) {
  std::size_t told = 0;
  for (const CallTree::Id id : tree.hottest(tree.path_count())) {
    if (!tree[id].measures.usage || told++ >= most_causes) continue;
    const Causes causes = tree[id].measures.usage->causes();
    out.push_back(text::printable(tree.path(id)) + ": " + shares_text(causes) + counts_text(causes) + ". " +
                  std::string(advice_for(causes)));
  }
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
  return out;
}

void add_counters(const CallTree& tree, std::vector<std::string>& out) {
  std::size_t told = 0;
  for (const CallTree::Id id : tree.hottest(tree.path_count())) {
    if (tree[id].measures.counts.empty() || told++ >= most_causes) continue;
    out.push_back(text::printable(tree.path(id)) + ": " + counter_text(tree[id].measures) + ".");
  }
}

}  // namespace

std::string percent_text(std::int64_t part, std::int64_t whole) {
  if (part <= 0 || whole <= 0) return "0%";
  if (part >= whole) return "100%";
  const long percent = std::lround(100 * static_cast<double>(part) / static_cast<double>(whole));
  return percent == 0 ? "<1%" : percent == 100 ? ">99%" : std::to_string(percent) + "%";
}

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

std::vector<std::string> findings(const Data& data, const CallTree& tree) {
  if (tree.path_count() == 0) return {"No zone has been entered."};
  std::vector<std::string> out = {overview(data, tree)};
  add_hot_spots(tree, out);
  add_stutters(tree, out);
  add_causes(tree, out);
  add_counters(tree, out);
  return out;
}

}  // namespace zonetrace::profiles
