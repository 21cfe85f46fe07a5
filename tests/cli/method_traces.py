"""Writes method traces as art/runtime/trace.cc does. A record is (thread, method, action, wall, cpu)."""

import itertools
import struct

ENTER, EXIT, UNWIND = 0, 1, 2
START_US = 5_000_000
THREADS = {700: "main", 701: "worker"}
METHODS = {
    0: "a.Game\trun\t()V\tGame.java",
    4: "a.Game\tdraw\t(I[[Ljava/lang/String;)V\tGame.java",
    8: "a.Game\tdraw\t(J)V\tGame.java",
    12: "a.Game$1\tcall\t()V\tGame.java",
    16: "a.Game$2\tcall\t()V\tGame.java",
}


def method_line(method, text):
    return f"{method:#x}\t{text}\n" if method else f"0\t{text}\n"


def text_part(version, clock, threads=None, methods=None, **facts):
    facts = {"data-file-overflow": "false", "clock": clock, "vm": "art", "pid": 700} | {
        key.replace("_", "-"): value for key, value in facts.items()
    }
    text = f"*version\n{version}\n" + "".join(f"{k}={v}\n" for k, v in facts.items() if v is not None)
    text += "*threads\n" + "".join(f"{tid}\t{name}\n" for tid, name in (threads or {}).items())
    text += "*methods\n" + "".join(method_line(*method) for method in (methods or {}).items())
    return (text + "*end\n").encode()


def header(version, clock):
    return struct.pack("<4sHHQH14x", b"SLOW", version, 32, START_US, 14 if clock == "dual" else 0)


def fixed_record(version, clock, thread, method, action, wall, cpu):
    times = {"dual": (cpu, wall), "wall": (wall,), "thread-cpu": (cpu,)}[clock]
    ids = struct.pack("<BI" if version == 1 else "<HI", thread & 0xFFFF, method | action)
    return ids + b"".join(struct.pack("<I", time % 2**32) for time in times)


def buffered(records, clock="dual", version=None, threads=THREADS, methods=METHODS, **facts):
    version = version or (3 if clock == "dual" else 2)
    text = text_part(version, clock, threads, methods, num_method_calls=len(records), **facts)
    return text + header(version, clock) + b"".join(fixed_record(version, clock, *one) for one in records)


def streamed(records, clock="dual", **facts):
    version = 3 if clock == "dual" else 2
    out, seen = header(version | 0xF0, clock), set()
    for record in records:
        thread, method = record[:2]
        if ("method", method) not in seen:
            line = method_line(method, METHODS[method]).encode()
            out += struct.pack("<HBH", 0, 1, len(line)) + line
        if thread not in seen:
            out += struct.pack("<HBHH", 0, 2, thread, len(THREADS[thread])) + THREADS[thread].encode()
        seen |= {thread, ("method", method)}
        out += fixed_record(version, clock, *record)
    summary = text_part(version, clock, **facts)
    return out + struct.pack("<HBI", 0, 3, len(summary)) + summary


def leb128(number, signed=False):
    low, rest = number & 127, number >> 7
    is_last = rest == (-1 if signed and low & 64 else 0)
    return bytes([low]) if is_last else bytes([low | 128]) + leb128(rest, signed)


def compact(records, clock="dual", unit=1000, most_in_block=None, hertz=0, **facts):
    """Times are multiplied by `unit`. With `hertz`, it is the layout that Perfetto reads."""
    version, pointer = 5 if clock == "dual" else 4, 0x7000_0000_0000
    out = struct.pack("<4sHQQQ2x", b"SLOW", version | 0xF0, START_US * unit, 0, hertz)
    for tid, name in THREADS.items():
        out += struct.pack("<BIH", 0, tid, len(name)) + name.encode()
    for thread, group in itertools.groupby(records, lambda record: record[0]):
        run, last, block = list(group), [0, 0, 0], b""
        for count, (_, method, action, wall, cpu) in enumerate(run, 1):
            if hertz:
                now = [
                    pointer - method if action == ENTER else last[0],
                    wall * hertz // 10**6 << 2 | action,
                    cpu,
                ]
                order = [1] + [2] * (clock == "dual") + [0] * (action == ENTER)
            else:
                now = [pointer - method | action, wall * unit, cpu * unit]
                order = {"dual": [0, 1, 2], "wall": [0, 1], "thread-cpu": [0, 2]}[clock]
            block += b"".join(leb128(now[i] - last[i], signed=bool(hertz) or i == 0) for i in order)
            last = now
            if count == len(run) or (most_in_block and count % most_in_block == 0):
                out += struct.pack("<BI", 2, thread) + count.to_bytes(3, "little")
                out += struct.pack("<I", len(block)) + block
                block = b""
    for method, text in METHODS.items():
        out += struct.pack("<BQH", 1, pointer - method, len(text) + 1) + text.encode() + b"\n"
    summary = text_part(version, clock, **facts)
    return out + struct.pack("<BH", 3, len(summary)) + summary
