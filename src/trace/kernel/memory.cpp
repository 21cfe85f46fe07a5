#include "trace/kernel/declaration.hpp"

namespace zonetrace::trace::kernel {
namespace {

Meaning rss_stat(Names& names, std::optional<std::uint32_t> mm_id, std::optional<int> curr,
                 std::size_t member, std::int64_t bytes) {
  // In the order of MM_FILEPAGES and the rest (include/trace/events/kmem.h), under Perfetto's names.
  constexpr std::string_view members[] = {"mem.rss.file", "mem.rss.anon", "mem.swap", "mem.rss.shmem"};
  // A vendor may count other pages, and a sum of threads' shares may dip below 0.
  if (member >= std::size(members) || bytes < 0) return std::monostate();
  // Reclaim, fork and exit change a memory that is not the running thread's. The first kernels did not say
  // so.
  if (!mm_id || !curr) return event::ProcessCounter{{no_id, none}, names(members[member]), bytes};
  return event::MemoryCounter{*mm_id, *curr != 0, names(members[member]), bytes};
}

// Early recorders wrote a negative score as unsigned (Perfetto's FtraceParser::ParseOOMScoreAdjUpdate).
Meaning oom_score_adj(Names& names, Tid tid, std::string_view comm, std::int64_t score) {
  return event::ProcessCounter{
      {tid.id, names.of_thread(comm)}, names("oom_score_adj"), static_cast<std::int16_t>(score)};
}

// The names are Perfetto's, which are those of the events.
Meaning direct_reclaim(Names& names) {
  return event::KernelWork{event::KernelWork::Kind::reclaim, true, names("mm_vmscan_direct_reclaim")};
}

Meaning memcg_reclaim(Names& names) {
  return event::KernelWork{event::KernelWork::Kind::reclaim, true, names("mm_vmscan_memcg_reclaim")};
}

Meaning compaction(Names& names) {
  return event::KernelWork{event::KernelWork::Kind::reclaim, true, names("mm_compaction")};
}

Meaning end_of_reclaim(Names&) { return event::KernelWork{event::KernelWork::Kind::reclaim, false, none}; }

Meaning kswapd_wake(Names& names) {
  return event::KernelWork{event::KernelWork::Kind::background_reclaim, true, names("mm_vmscan_kswapd")};
}

Meaning kcompactd_wake(Names& names) {
  return event::KernelWork{event::KernelWork::Kind::background_reclaim, true,
                           names("mm_compaction_kcompactd")};
}

Meaning end_of_background_reclaim(Names&) {
  return event::KernelWork{event::KernelWork::Kind::background_reclaim, false, none};
}

constexpr Declaration rss_event(std::uint32_t number, std::string_view name, std::string_view format) {
  return {.number = number,
          .name = name,
          .format = format,
          .meaning = means<rss_stat>,
          .counters = "mem.rss.file|mem.rss.anon|mem.rss.shmem|mem.swap",
          .unit = "bytes",
          .recurs = Recurs::but_for_last_field,
          .counts_for_process = true};
}

}  // namespace

std::span<const Declaration> memory_events() {
  static constexpr Declaration events[] = {
      rss_event(313, "kmem/rss_stat", "mm_id={4:uint?} curr={3:uint?} member={1:int} size={2:int}B"),
      rss_event(313, "kmem/rss_stat",
                "mm_id={4:uint} curr={3:uint} "
                "type={member=1:MM_FILEPAGES,MM_ANONPAGES,MM_SWAPENTS,MM_SHMEMPAGES} size={2:int}B"),
      rss_event(359, "synthetic/rss_stat_throttled",
                "mm_id={3:uint} curr={1:uint} member={2:int} size={4:int}"),
      {46, "vmscan/mm_vmscan_direct_reclaim_begin",
       "order={1:int} may_writepage={2:int?} gfp_flags=0x{3:hex}", means<direct_reclaim>},
      {47, "vmscan/mm_vmscan_direct_reclaim_end", "nr_reclaimed={1:uint}", means<end_of_reclaim>},
      {607, "vmscan/mm_vmscan_memcg_reclaim_begin", "order={1:int} may_writepage={2:int?} gfp_flags={3:uint}",
       means<memcg_reclaim>},
      {608, "vmscan/mm_vmscan_memcg_reclaim_end", "nr_reclaimed={1:uint}", means<end_of_reclaim>},
      {99, "compaction/mm_compaction_begin",
       "zone_start={1:uint} migrate_pfn={2:uint} free_pfn={3:uint} zone_end={4:uint} sync={5:uint}",
       means<compaction>},
      {103, "compaction/mm_compaction_end",
       "zone_start={1:uint} migrate_pfn={2:uint} free_pfn={3:uint} zone_end={4:uint} sync={5:uint} "
       "status={6:int}",
       means<end_of_reclaim>},
      {48, "vmscan/mm_vmscan_kswapd_wake", "nid={1:int} zid={3:int?} order={2:int}", means<kswapd_wake>},
      {49, "vmscan/mm_vmscan_kswapd_sleep", "nid={1:int}", means<end_of_background_reclaim>},
      {108, "compaction/mm_compaction_kcompactd_wake",
       "nid={1:int} order={2:int} classzone_idx={3:uint} highest_zoneidx={4:uint}", means<kcompactd_wake>},
      {107, "compaction/mm_compaction_kcompactd_sleep", "nid={1:int}", means<end_of_background_reclaim>},
      {.number = 326,
       .name = "oom/oom_score_adj_update",
       .format = "pid={3:int} comm={1:str} oom_score_adj={2:int}",
       .meaning = means<oom_score_adj>,
       .counters = "oom_score_adj",
       .counts_for_process = true},
  };
  return events;
}

}  // namespace zonetrace::trace::kernel
