#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/counters/source.hpp"

namespace zonetrace::counters::perf {

/// All six software events fit one group.
constexpr std::size_t most_members = 6;

/// A reading: the number of members, time enabled, time running, the values.
using GroupValues = std::array<std::uint64_t, 3 + most_members>;

/// Events of one thread and site that run together, and are read with one call.
struct Group {
  /// The leader first.
  std::vector<Descriptor> members;
  /// For each member, the cell that it adds to.
  std::array<std::uint32_t, most_members> cells{};
  /// Opened without the group format, so it can have no more members.
  bool alone = false;
  GroupValues last{};
};

/// A thread that starts while a group is being opened inherits a part of it. The kernel then refuses to
/// read the group until that thread ends (kernel/events/core.c, __perf_read_group_add).
inline bool is_torn(const Group& group) {
  const Descriptor& leader = group.members.front();
  GroupValues values;
  return leader.kernel().read(leader.number(), values.data(), sizeof values) == -ECHILD;
}

/// How an input is made of cells. A cell is one event at one site, with all threads added up.
struct Sum {
  std::vector<std::uint32_t> cells;
  /// For one class of cores: the event's cells in every class, and those of the time spent in this class.
  std::vector<std::uint32_t> all_cells, time_cells;
};

constexpr const char* never_ran =
    "it got no turn on the PMU: ask for fewer counters, or stop other profilers";
constexpr const char* unreadable = "the kernel would not read it";

/// For a moment, the copy of a group in a thread that starts or ends is not whole, and the kernel
/// answers ECHILD (kernel/events/core.c, __perf_read_group_add).
[[gnu::noinline]] inline int read_again(const Descriptor& leader, GroupValues& now, std::size_t size) {
  int got = -ECHILD;
  for (int tries = 0; got == -ECHILD && tries < 100; ++tries)
    got = leader.kernel().read(leader.number(), now.data(), size);
  return got;
}

inline bool read_group(const Group& group, GroupValues& now) {
  const Descriptor& leader = group.members.front();
  const std::size_t size = sizeof now[0] * (group.alone ? 3 : 3 + group.members.size());
  int got = leader.kernel().read(leader.number(), now.data(), size);
  if (got == -ECHILD) got = read_again(leader, now, size);
  if (group.alone) now[3] = now[0];
  return got == static_cast<int>(size);
}

/// The sums of inherited events can dip while a thread ends.
inline double increase(std::uint64_t& last, std::uint64_t now) {
  const auto step = static_cast<std::int64_t>(now - last);
  if (step <= 0) return 0;
  last = now;
  return static_cast<double>(step);
}

/// Each input is one member of one group: one thread on one kind of core. This case is kept short.
class DirectSession final : public Session {
 public:
  explicit DirectSession(std::vector<Group> groups) : groups_(std::move(groups)) {}

  void read(std::span<Tally> tallies) override {
    for (Group& group : groups_) {
      GroupValues now;
      const std::size_t count = group.members.size();
      if (!read_group(group, now)) {
        for (std::size_t i = 0; i < count; ++i) tallies[group.cells[i]].behind = unreadable;
        continue;
      }
      const double enabled = increase(group.last[1], now[1]);
      const double running = increase(group.last[2], now[2]);
      const double counted = std::min(running, enabled);
      for (std::size_t i = 0; i < count; ++i)
        tallies[group.cells[i]].add(increase(group.last[3 + i], now[3 + i]), counted);
      for (std::size_t i = 0; running < enabled && i < count; ++i)
        tallies[group.cells[i]].miss(enabled - running, never_ran);
    }
  }

 private:
  std::vector<Group> groups_;
};

class SummingSession final : public Session {
 public:
  SummingSession(std::vector<Group> groups, std::vector<Sum> sums, std::size_t cell_count)
      : groups_(std::move(groups)), sums_(std::move(sums)), cells_(cell_count) {}

  void read(std::span<Tally> tallies) override {
    bool whole = true;
    for (Group& group : groups_) whole = add_group(group) && whole;
    if (!whole) {
      // The cells keep what was read, for the next time.
      for (Tally& tally : tallies) tally.behind = unreadable;
      return;
    }
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      const Sum& sum = sums_[i];
      Cell own = added_up(sum.cells);
      if (!sum.all_cells.empty()) {
        // No event's times say how long the thread was in one class. If the event missed nothing
        // anywhere, that is as long as it ran there; otherwise the task clock of those cores tells.
        const Cell all = added_up(sum.all_cells);
        own.enabled = all.running >= all.enabled ? own.running : added_up(sum.time_cells).running;
      }
      tallies[i].add(own.value, std::min(own.running, own.enabled));
      if (own.running < own.enabled) tallies[i].miss(own.enabled - own.running, never_ran);
    }
    std::fill(cells_.begin(), cells_.end(), Cell());
  }

 private:
  struct Cell {
    double value = 0, running = 0, enabled = 0;
  };

  bool add_group(Group& group) {
    GroupValues now;
    if (!read_group(group, now)) return false;
    const double enabled = increase(group.last[1], now[1]);
    const double running = increase(group.last[2], now[2]);
    for (std::size_t i = 0; i < group.members.size(); ++i) {
      Cell& cell = cells_[group.cells[i]];
      cell.value += increase(group.last[3 + i], now[3 + i]);
      cell.running += running;
      cell.enabled += enabled;
    }
    return true;
  }

  /// Each site is enabled wherever the thread runs, and running only while it runs there. To scale
  /// each by itself would invent counts for the time spent elsewhere, so only their sum is scaled.
  Cell added_up(const std::vector<std::uint32_t>& cells) const {
    Cell sum{.enabled = cells.empty() ? 0 : cells_[cells.front()].enabled};
    for (const std::uint32_t index : cells) {
      sum.value += cells_[index].value;
      sum.running += cells_[index].running;
      sum.enabled = std::min(sum.enabled, cells_[index].enabled);
    }
    // Sites are read one after another, so their times never quite agree.
    constexpr double agreement = 0.995;
    if (cells.size() > 1 && sum.running >= agreement * sum.enabled) sum.enabled = sum.running;
    return sum;
  }

  std::vector<Group> groups_;
  std::vector<Sum> sums_;
  std::vector<Cell> cells_;
};

inline std::unique_ptr<Session> make_session(std::vector<Group> groups, std::vector<Sum> sums,
                                             std::size_t cell_count) {
  std::size_t members = 0;
  for (const Group& group : groups) members += group.members.size();
  std::vector<std::optional<std::uint32_t>> input_of(cell_count);
  bool direct = members == sums.size();
  for (std::uint32_t i = 0; direct && i < sums.size(); ++i) {
    direct = sums[i].cells.size() == 1 && sums[i].all_cells.empty() && !input_of[sums[i].cells[0]];
    if (direct) input_of[sums[i].cells[0]] = i;
  }
  if (!direct) return std::make_unique<SummingSession>(std::move(groups), std::move(sums), cell_count);
  for (Group& group : groups) {
    for (std::size_t i = 0; i < group.members.size(); ++i) group.cells[i] = *input_of[group.cells[i]];
  }
  return std::make_unique<DirectSession>(std::move(groups));
}

}  // namespace zonetrace::counters::perf
