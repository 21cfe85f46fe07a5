"""Writes a run as atrace does."""

from .cases import Run
from .kernel import BOOT, Thread

FORMATS = {
    "tracing_mark_write": "{}",
    "sched_switch": (
        "prev_comm={} prev_pid={} prev_prio={} prev_state={} ==> next_comm={} next_pid={} next_prio={}"
    ),
    "sched_waking": "comm={} pid={} prio={} target_cpu={:03}",
    "sched_blocked_reason": "pid={} iowait={} caller={}+0x11c/0x1d8",
    "irq_handler_entry": "irq={} name={}",
    "irq_handler_exit": "irq={} ret=handled",
    "cpu_frequency": "state={} cpu_id={}",
    "cpu_frequency_limits": "min={} max={} cpu_id={}",
    "binder_transaction": (
        "transaction={} dest_node={} dest_proc={} dest_thread={} reply={} flags={:#x} code={:#x}"
    ),
    "binder_transaction_received": "transaction={}",
    "mm_vmscan_direct_reclaim_begin": "order={} gfp_flags=GFP_HIGHUSER_MOVABLE|__GFP_ZERO",
    "mm_vmscan_direct_reclaim_end": "nr_reclaimed={}",
    "mm_vmscan_kswapd_wake": "nid={} order={}",
    "mm_vmscan_kswapd_sleep": "nid={}",
}
HEADER = """\
# tracer: nop
#
# entries-in-buffer/entries-written: {0}/{0}   #P:8
#
#           TASK-PID    TGID   CPU#  ||||    TIMESTAMP  FUNCTION
#              | |        |      |   ||||       |         |
"""


def task_name(thread: Thread | None) -> str:
    """The kernel remembers only so many names for this column."""
    return "<idle>" if not thread else "<...>" if thread.tid % 3 == 0 else thread.name


def ftrace_text(run: Run) -> bytes:
    # The older phones have only this event for a wake-up.
    names = {} if run.phone.setup.has_blast else {"sched_waking": "sched_wakeup"}
    lines = []
    for ts, cpu, thread, in_irq, name, fields in run.phone.kernel.events:
        if ts < run.start:
            continue
        name_and_tid = f"{task_name(thread):>16}-{thread.tid if thread else 0:<5}"
        task = f"{name_and_tid} ({thread.pid if thread else '-----':5})"
        flags = "d.h3" if in_irq else "d..2" if name.startswith("sched") else "...."
        seconds, micros = divmod((BOOT + ts) // 1000, 1_000_000)
        payload = FORMATS[name].format(*fields)
        lines.append(f"{task} [{cpu:03}] {flags} {seconds}.{micros:06}: {names.get(name, name)}: {payload}\n")
    return (HEADER.format(len(lines)) + "".join(lines)).encode()
