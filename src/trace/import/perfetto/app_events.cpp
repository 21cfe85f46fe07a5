#include "trace/import/perfetto/app_events.hpp"

#include "trace/import/builder/app_order.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace::perfetto {

RowId AppEvents::add(Reading time, AppEvent event) {
  if (events_.size() == 1'000'000'000) {
    throw Failure("more than 1,000,000,000 track events and samples, which is the limit; split the file");
  }
  event.ts = static_cast<Timestamp>(time.nanoseconds);
  events_.push_back(event);
  clocks_.push_back(time.clock);
  return static_cast<RowId>(events_.size() - 1);
}

std::vector<AppEvent> AppEvents::in_order(Clocks& clocks, const StringPool& strings) && {
  for (RowId row = 0; row < events_.size(); ++row) {
    events_[row].ts = clocks.to_trace({clocks_[row], static_cast<std::uint64_t>(events_[row].ts)});
  }
  const std::vector<RowId> order = put_in_order(events_, strings);
  std::vector<AppEvent> sorted;
  sorted.reserve(order.size());
  for (const RowId row : order) {
    if (events_[row].ts != no_time) sorted.push_back(events_[row]);
  }
  return sorted;
}

}  // namespace zonetrace::trace::perfetto
