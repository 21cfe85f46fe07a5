#pragma once

#include <span>

#include "trace/import/perfetto/fields.hpp"

// The counters that Perfetto's probes poll, and where each lies in its packet; for the reader and the writer.
// The names are those of Perfetto's system_probes_parser.cc and android_probes_parser.cc.
// clang-format off
namespace zonetrace::trace::perfetto::polled {

struct Quantity {
  std::string_view name;
  std::string_view unit;
  /// The packet's value times this is the counter's.
  std::int64_t scale = 1;
};

struct NumberedQuantity {
  std::uint32_t number;
  Quantity quantity;
};

/// A message whose fields are each a counter, but for its first, if that says whose they are.
struct Group {
  enum class Owner : std::uint8_t { device, process, cpu };
  std::uint32_t packet;
  /// Its field in the packet's payload, or 0 for the payload itself.
  std::uint32_t entry;
  Owner owner;
  std::span<const NumberedQuantity> fields;
};

/// Entries of `sys_stats` that each have a key, which counts from 1, and a value.
struct List {
  std::uint32_t entry;
  std::span<const std::string_view> names;
  std::string_view unit;
  std::int64_t scale = 1;
};

/// Entries of `sys_stats` that each have a device's name and a value. The quantity's name follows the device's.
struct NamedList {
  std::uint32_t entry;
  std::uint32_t name_field;
  Quantity quantity;
};

inline constexpr std::int64_t kib = 1024;

// ps/process_stats.proto
inline constexpr NumberedQuantity process_fields[] = {
  {2, {"mem.virt", "bytes", kib}}, {3, {"mem.rss", "bytes", kib}}, {4, {"mem.rss.anon", "bytes", kib}},
  {5, {"mem.rss.file", "bytes", kib}}, {6, {"mem.rss.shmem", "bytes", kib}}, {7, {"mem.swap", "bytes", kib}},
  {8, {"mem.locked", "bytes", kib}}, {9, {"mem.rss.watermark", "bytes", kib}}, {10, {"oom_score_adj"}},
  {16, {"mem.smaps.rss", "bytes", kib}}, {17, {"mem.smaps.pss", "bytes", kib}},
  {18, {"mem.smaps.pss.anon", "bytes", kib}}, {19, {"mem.smaps.pss.file", "bytes", kib}},
  {20, {"mem.smaps.pss.smem", "bytes", kib}}, {21, {"runtime.user_ns", "ns"}}, {22, {"runtime.kernel_ns", "ns"}},
  {23, {"mem.smaps.swap.pss", "bytes", kib}}, {24, {"mem.dmabuf_rss", "bytes", kib}}};

// sys_stats/sys_stats.proto
inline constexpr NumberedQuantity cpu_fields[] = {
  {2, {"cpu.times.user_ns", "ns"}}, {3, {"cpu.times.user_nice_ns", "ns"}}, {4, {"cpu.times.system_mode_ns", "ns"}},
  {5, {"cpu.times.idle_ns", "ns"}}, {6, {"cpu.times.io_wait_ns", "ns"}}, {7, {"cpu.times.irq_ns", "ns"}},
  {8, {"cpu.times.softirq_ns", "ns"}}, {9, {"cpu.times.steal_ns", "ns"}}};
inline constexpr NumberedQuantity system_fields[] = {
  {4, {"num_forks", "count"}}, {5, {"num_irq_total", "count"}}, {7, {"num_softirq_total", "count"}}};
inline constexpr std::string_view pressure_names[] = {
  "psi.cpu.some", "psi.cpu.full", "psi.io.some", "psi.io.full", "psi.mem.some", "psi.mem.full"};

// ../common/sys_stats_counters.proto, under the names that /proc gives them
inline constexpr std::string_view meminfo_names[] = {
  "MemTotal", "MemFree", "MemAvailable", "Buffers", "Cached", "SwapCached", "Active", "Inactive",
  "Active(anon)", "Inactive(anon)", "Active(file)", "Inactive(file)", "Unevictable", "Mlocked", "SwapTotal",
  "SwapFree", "Dirty", "Writeback", "AnonPages", "Mapped", "Shmem", "Slab", "SReclaimable", "SUnreclaim",
  "KernelStack", "PageTables", "CommitLimit", "Committed_AS", "VmallocTotal", "VmallocUsed", "VmallocChunk",
  "CmaTotal", "CmaFree", "Gpu", "Zram", "Misc", "ION_heap", "ION_heap_pool"};
inline constexpr std::string_view vmstat_names[] = {
  "nr_free_pages", "nr_alloc_batch", "nr_inactive_anon", "nr_active_anon", "nr_inactive_file",
  "nr_active_file", "nr_unevictable", "nr_mlock", "nr_anon_pages", "nr_mapped", "nr_file_pages", "nr_dirty",
  "nr_writeback", "nr_slab_reclaimable", "nr_slab_unreclaimable", "nr_page_table_pages", "nr_kernel_stack",
  "nr_overhead", "nr_unstable", "nr_bounce", "nr_vmscan_write", "nr_vmscan_immediate_reclaim",
  "nr_writeback_temp", "nr_isolated_anon", "nr_isolated_file", "nr_shmem", "nr_dirtied", "nr_written",
  "nr_pages_scanned", "workingset_refault", "workingset_activate", "workingset_nodereclaim",
  "nr_anon_transparent_hugepages", "nr_free_cma", "nr_swapcache", "nr_dirty_threshold",
  "nr_dirty_background_threshold", "pgpgin", "pgpgout", "pgpgoutclean", "pswpin", "pswpout", "pgalloc_dma",
  "pgalloc_normal", "pgalloc_movable", "pgfree", "pgactivate", "pgdeactivate", "pgfault", "pgmajfault",
  "pgrefill_dma", "pgrefill_normal", "pgrefill_movable", "pgsteal_kswapd_dma", "pgsteal_kswapd_normal",
  "pgsteal_kswapd_movable", "pgsteal_direct_dma", "pgsteal_direct_normal", "pgsteal_direct_movable",
  "pgscan_kswapd_dma", "pgscan_kswapd_normal", "pgscan_kswapd_movable", "pgscan_direct_dma",
  "pgscan_direct_normal", "pgscan_direct_movable", "pgscan_direct_throttle", "pginodesteal",
  "slabs_scanned", "kswapd_inodesteal", "kswapd_low_wmark_hit_quickly", "kswapd_high_wmark_hit_quickly",
  "pageoutrun", "allocstall", "pgrotated", "drop_pagecache", "drop_slab", "pgmigrate_success",
  "pgmigrate_fail", "compact_migrate_scanned", "compact_free_scanned", "compact_isolated", "compact_stall",
  "compact_fail", "compact_success", "compact_daemon_wake", "unevictable_pgs_culled",
  "unevictable_pgs_scanned", "unevictable_pgs_rescued", "unevictable_pgs_mlocked",
  "unevictable_pgs_munlocked", "unevictable_pgs_cleared", "unevictable_pgs_stranded", "nr_zspages",
  "nr_ion_heap", "nr_gpu_heap", "allocstall_dma", "allocstall_movable", "allocstall_normal",
  "compact_daemon_free_scanned", "compact_daemon_migrate_scanned", "nr_fastrpc",
  "nr_indirectly_reclaimable", "nr_ion_heap_pool", "nr_kernel_misc_reclaimable",
  "nr_shadow_call_stack_bytes", "nr_shmem_hugepages", "nr_shmem_pmdmapped", "nr_unreclaimable_pages",
  "nr_zone_active_anon", "nr_zone_active_file", "nr_zone_inactive_anon", "nr_zone_inactive_file",
  "nr_zone_unevictable", "nr_zone_write_pending", "oom_kill", "pglazyfree", "pglazyfreed", "pgrefill",
  "pgscan_direct", "pgscan_kswapd", "pgskip_dma", "pgskip_movable", "pgskip_normal", "pgsteal_direct",
  "pgsteal_kswapd", "swap_ra", "swap_ra_hit", "workingset_restore", "allocstall_device", "allocstall_dma32",
  "balloon_deflate", "balloon_inflate", "balloon_migrate", "cma_alloc_fail", "cma_alloc_success",
  "nr_file_hugepages", "nr_file_pmdmapped", "nr_foll_pin_acquired", "nr_foll_pin_released",
  "nr_sec_page_table_pages", "nr_shadow_call_stack", "nr_swapcached", "nr_throttled_written",
  "pgalloc_device", "pgalloc_dma32", "pgdemote_direct", "pgdemote_kswapd", "pgreuse", "pgscan_anon",
  "pgscan_file", "pgskip_device", "pgskip_dma32", "pgsteal_anon", "pgsteal_file", "thp_collapse_alloc",
  "thp_collapse_alloc_failed", "thp_deferred_split_page", "thp_fault_alloc", "thp_fault_fallback",
  "thp_fault_fallback_charge", "thp_file_alloc", "thp_file_fallback", "thp_file_fallback_charge",
  "thp_file_mapped", "thp_migration_fail", "thp_migration_split", "thp_migration_success",
  "thp_scan_exceed_none_pte", "thp_scan_exceed_share_pte", "thp_scan_exceed_swap_pte", "thp_split_page",
  "thp_split_page_failed", "thp_split_pmd", "thp_swpout", "thp_swpout_fallback", "thp_zero_page_alloc",
  "thp_zero_page_alloc_failed", "vma_lock_abort", "vma_lock_miss", "vma_lock_retry", "vma_lock_success",
  "workingset_activate_anon", "workingset_activate_file", "workingset_nodes", "workingset_refault_anon",
  "workingset_refault_file", "workingset_restore_anon", "workingset_restore_file"};

// power/battery_counters.proto. Each name follows `batt.`, or with several batteries `batt.NAME.`.
inline constexpr std::string_view battery_prefix = "batt.";
inline constexpr NumberedQuantity battery_fields[] = {
  {1, {"charge_uah", "µAh"}}, {field::battery::percent, {"capacity_pct", "%"}}, {3, {"current_ua", "µA"}},
  {4, {"current.avg_ua", "µA"}}, {6, {"energy_counter_uwh", "µWh"}}, {7, {"voltage_uv", "µV"}}};

inline constexpr Group process_group{field::packet::process_stats, 1, Group::Owner::process, process_fields};
inline constexpr Group cpu_group{field::packet::sys_stats, 3, Group::Owner::cpu, cpu_fields};
inline constexpr Group system_group{field::packet::sys_stats, 0, Group::Owner::device, system_fields};
inline constexpr Group groups[] = {process_group, cpu_group, system_group};
// vmstat mixes pages, events and KiB.
inline constexpr List lists[] = {{1, meminfo_names, "bytes", kib}, {2, vmstat_names}, {14, pressure_names, "ns"}};
// The probe drops a temperature's fraction (sys_stats_data_source.cc, ReadThermalZones). Both are named as the
// kernel's events name the same thing. devfreq's unit is up to the driver.
inline constexpr NamedList named_lists[] = {{10, 1, {" Frequency"}}, {15, 3, {" Temperature", "m°C", 1000}}};
/// These two are repeated numbers, one for each CPU or GPU.
inline constexpr NumberedQuantity cpu_clocks{11, {"cpufreq", "kHz"}};
inline constexpr NumberedQuantity gpu_clocks{17, {"gpufreq", "kHz", 1000}};

}  // namespace zonetrace::trace::perfetto::polled
// clang-format on
