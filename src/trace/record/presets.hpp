#pragma once

#include <string_view>

namespace zonetrace::record {

/// What to record, as words with spaces between them. Those that a kernel or phone lacks are passed over.
struct Preset {
  std::string_view name;
  std::string_view events;
  std::string_view categories;
  /// No category has all of the events, so a phone's Perfetto is asked for them too.
  bool events_on_phone = false;
};

inline constexpr Preset basic_preset{
    "basic",
    "sched/sched_switch sched/sched_waking sched/sched_wakeup_new sched/sched_blocked_reason "
    "sched/sched_process_exec sched/sched_process_exit task/task_newtask task/task_rename "
    "power/cpu_frequency power/cpu_frequency_limits vmscan/mm_vmscan_direct_reclaim_begin "
    "vmscan/mm_vmscan_direct_reclaim_end",
    "sched freq gfx view input am wm res dalvik bionic binder_driver aidl hal memreclaim"};

inline constexpr Preset extra_presets[] = {
    {"irq",
     "irq/irq_handler_entry irq/irq_handler_exit irq/softirq_entry irq/softirq_exit "
     "timer/hrtimer_expire_entry timer/hrtimer_expire_exit "
     "workqueue/workqueue_execute_start workqueue/workqueue_execute_end",
     "irq workq"},
    {"io",
     "block/block_rq_issue block/block_rq_complete ext4/ext4_sync_file_enter ext4/ext4_sync_file_exit "
     "f2fs/f2fs_sync_file_enter f2fs/f2fs_sync_file_exit",
     "disk database"},
    {"memory",
     "vmscan/mm_vmscan_memcg_reclaim_begin vmscan/mm_vmscan_memcg_reclaim_end "
     "compaction/mm_compaction_begin compaction/mm_compaction_end kmem/rss_stat oom/mark_victim",
     "memory"},
    {"power", "power/cpu_idle power/suspend_resume thermal/thermal_temperature thermal/cdev_update",
     "idle power thermal", true},
    {"gpu",
     "power/gpu_frequency power/gpu_work_period gpu_mem/gpu_mem_total kgsl/gpu_frequency kgsl/kgsl_pwrlevel "
     "kgsl/kgsl_pwrstats devfreq/devfreq_frequency dma_fence/dma_fence_init dma_fence/dma_fence_signaled "
     "dma_fence/dma_fence_wait_start dma_fence/dma_fence_wait_end fence/fence_init fence/fence_signaled "
     "fence/fence_wait_start fence/fence_wait_end",
     "sync", true},
    // Only Perfetto's heapprofd records this.
    {"heap", "", ""},
};

}  // namespace zonetrace::record
