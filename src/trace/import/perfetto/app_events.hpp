#pragma once

#include <vector>

#include "trace/import/builder/app_event.hpp"
#include "trace/import/perfetto/clocks.hpp"

namespace zonetrace::trace::perfetto {

/// A program's own events, in file order, until the trace's clocks are known.
class AppEvents {
 public:
  /// Gives its row.
  RowId add(Reading time, AppEvent event);
  AppEvent& operator[](RowId row) { return events_[row]; }

  /// On the trace's clock, and in the order that the builder needs.
  std::vector<AppEvent> in_order(Clocks& clocks, const StringPool& strings) &&;

 private:
  ColumnArray<AppEvent> events_;
  ColumnArray<std::uint32_t> clocks_;
};

}  // namespace zonetrace::trace::perfetto
