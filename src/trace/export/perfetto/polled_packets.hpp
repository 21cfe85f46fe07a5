#pragma once

#include <vector>

#include "trace/export/perfetto/packets.hpp"

namespace zonetrace::trace::exporting {

/// Writes polled counters as the packets of the probes that poll them, so that Perfetto knows what they are.
class PolledWriter {
 public:
  /// Writes the descriptors of the power rails.
  PolledWriter(const Model& model, BufferedWriter& out);

  /// Writes this row of `counter` and those that share its packet, and gives the row after them. If no probe
  /// has such a counter, that is `first` itself.
  RowId write_from(RowId first);

  /// Where a track's values go.
  struct Home {
    enum class Layout : std::uint8_t { field, keyed, cpu_clock, rail };
    /// 0 for nowhere.
    std::uint32_t packet = 0;
    /// Its field in the payload, or 0 for the payload itself.
    std::uint32_t entry = 0;
    std::uint32_t value_field = 0;
    std::int64_t scale = 1;
    Layout layout = Layout::field;
    /// The entry's first field, if it is not negative: a pid, a CPU, a key or an index.
    std::int64_t id = -1;
    std::uint32_t name_field = 0;
    std::string_view name;
  };

 private:
  const Home& home_of(RowId row) const { return homes_[model_.counters.track[row]]; }
  bool has_home(RowId row) const;
  void add_value(Proto& message, RowId row) const;
  void add_entries(Proto& payload, RowId first, RowId end) const;

  const Model& model_;
  BufferedWriter& out_;
  std::vector<Home> homes_;
};

void write_package_list(const Model& model, BufferedWriter& out);

}  // namespace zonetrace::trace::exporting
