// Waits for storage, and for memory.
#include <fmt/core.h>

#include "trace/analysis/why/diagnosis/rule.hpp"

namespace zonetrace::trace::rules {
namespace {

const Patterns storage_functions = {"*wait_on_page*", "*lock_page*",
                                    "*folio_wait*",   "*folio_lock*",
                                    "filemap_*",      "*wait_on_buffer*",
                                    "io_schedule*",   "jbd2_*",
                                    "ext4_*",         "f2fs_*",
                                    "erofs_*",        "submit_bio*",
                                    "blk_*",          "balance_dirty_pages*",
                                    "fuse_*",         "*fsync*"};
const Patterns storage_interrupts = {"BLOCK", "*ufs*", "*mmc*", "*nvme*", "*ahci*", "virtio*-req*"};

/// A kernel that logs no reasons shows I/O as any other uninterruptible wait, so the waker has to tell.
bool is_woken_by_storage(const Clue& clue) {
  if (clue.reason.cause != Cause::blocked || clue.model.has_event("sched_blocked_reason")) return false;
  if (clue.other != none)
    return clue.other_is({"jbd2/*", "f2fs_*", "mmcqd*", "kworker/*H*", "kworker/*kblockd*"});
  return clue.was_woken_by(storage_interrupts) ||
         (clue.was_woken_by_interrupt() && clue.reason.waking_irq == none &&
          clue.reason.timer != Timer::yes && !clue.is_inside({"eglSwap*", "*queueBuffer", "DrawFrame*"}));
}

bool is_reclaimer(const Clue& clue) { return clue.other_is({"kswapd*", "kcompactd*"}); }

}  // namespace

const Rule disk{Diagnosis::disk,
                [](const Clue& clue) {
                  return clue.reason.cause == Cause::io || clue.is_blocked_in(storage_functions) ||
                         is_woken_by_storage(clue);
                },
                [](const Evidence& e) {
                  return fmt::format("waited {} {}for storage{}{}", e.time,
                                     is_woken_by_storage(e.clue) ? "in the kernel, most likely " : "",
                                     e.place(), e.kernel_function());
                },
                "Read and write on a background thread, or load the data before it is needed."};

const Rule memory_pressure{
    Diagnosis::memory_pressure,
    [](const Clue& clue) {
      return clue.reason.in_reclaim ||
             (is_reclaimer(clue) && !(clue.reason.is_asleep() && clue.reason.unsure)) ||
             clue.is_blocked_in({"*reclaim*", "shrink_*", "try_to_free_pages", "*alloc_pages*", "*swap_page*",
                                 "swap_read*", "zram_*", "compact_*", "*migration_entry_wait*",
                                 "congestion_wait"});
    },
    [](const Evidence& e) {
      if (e.clue.reason.cause == Cause::waiting_for_cpu && is_reclaimer(e.clue))
        return fmt::format("waited {} for a CPU behind {}, which was freeing memory", e.time,
                           e.other_thread());
      return fmt::format("lost {}{} while the kernel freed or fetched memory for it{}", e.time, e.place(),
                         e.kernel_function());
    },
    "Use less memory, and allocate less in bursts; look at what else on the device holds much."};

}  // namespace zonetrace::trace::rules
