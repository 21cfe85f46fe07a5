#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "runtime/counters/source.hpp"

namespace zonetrace::counters::perf {

/// All six software events fit one group.
constexpr std::size_t most_members = 6;

/// Events of one thread and site that run together, and are read with one call.
struct Group {
  /// The leader first.
  std::vector<Descriptor> members;
  /// For each member, the cell that it adds to.
  std::array<std::uint32_t, most_members> cells{};
  /// Opened without the group format, so it can have no more members.
  bool alone = false;
  /// The last reading: the number of members, time enabled, time running, the values.
  std::array<std::uint64_t, 3 + most_members> last{};
};

/// A thread that starts while a group is being opened inherits a part of it. The kernel then refuses to
/// read the group until that thread ends (kernel/events/core.c, __perf_read_group_add).
bool is_torn(const Group& group);

/// How an input is made of cells. A cell is one event at one site, with all threads added up.
struct Sum {
  std::vector<std::uint32_t> cells;
  /// For one class of cores: the event's cells in every class, and those of the time spent in this class.
  std::vector<std::uint32_t> all_cells, time_cells;
};

std::unique_ptr<Session> make_session(std::vector<Group> groups, std::vector<Sum> sums,
                                      std::size_t cell_count);

}  // namespace zonetrace::counters::perf
