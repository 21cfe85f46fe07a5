#include "trace/kernel/declaration.hpp"

namespace zonetrace::trace::kernel {

std::span<const Declaration> memory_events() {
  static constexpr Declaration events[] = {
      {313, "kmem/rss_stat", "mm_id={4:uint?} curr={3:uint?} member={1:int} size={2:int}B"},
      {359, "synthetic/rss_stat_throttled", "mm_id={3:uint} curr={1:uint} member={2:int} size={4:int}"},
      {326, "oom/oom_score_adj_update", "pid={3:int} comm={1:str} oom_score_adj={2:int}"},
  };
  return events;
}

}  // namespace zonetrace::trace::kernel
