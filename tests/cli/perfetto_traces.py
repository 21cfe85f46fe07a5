"""Writes small Perfetto traces. A message is bytes, and `f8=5` is its field 8 with the value 5."""

import struct


class Fixed64(int):
    pass


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if value is None:
        return b""
    if isinstance(value, list):
        return b"".join(field(number, one) for one in value)
    if isinstance(value, (float, Fixed64)):
        return varint(number << 3 | 1) + struct.pack("<d" if isinstance(value, float) else "<Q", value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def message(**fields):
    return b"".join(field(int(name[1:]), value) for name, value in fields.items())


def packet(ts=None, sequence=1, **fields):
    return field(1, message(f8=ts, f10=sequence, **fields))


def packed(numbers):
    return b"".join(map(varint, numbers))


def interned(*texts):
    return [message(f1=iid, f2=text) for iid, text in enumerate(texts, 1)]


def event(ts, tid, **kind):
    return message(f1=ts, f2=tid, **kind)


def mark(ts, tid, text):
    return event(ts, tid, f3=message(f2=text + "\n"))


def switch(ts, prev, state, to):
    return event(ts, prev, f4=message(f1=f"t{prev}", f2=prev, f3=120, f4=state, f5=f"t{to}", f6=to, f7=120))


def bundle(cpu, *events, lost=None, compact=None, **packet_fields):
    return packet(f1=message(f1=cpu, f2=list(events), f3=lost, f4=compact), **packet_fields)


def compact(switches=(), wakings=()):
    """A switch is (ts, prev_state, tid), and a waking (ts, tid, flags)."""
    tids = sorted({one[2] for one in switches} | {one[1] for one in wakings})

    def steps(rows):
        return packed(row[0] - before[0] for before, row in zip([(0,), *rows], rows, strict=False))

    return message(
        f5=[f"t{tid}" for tid in tids],
        f1=steps(switches),
        f2=packed(state for _, state, _ in switches),
        f3=packed(tid for *_, tid in switches),
        f4=packed(110 for _ in switches),
        f6=packed(tids.index(tid) for *_, tid in switches),
        f7=steps(wakings),
        f8=packed(tid for _, tid, _ in wakings),
        f9=packed(1 for _ in wakings),
        f10=packed(110 for _ in wakings),
        f11=packed(tids.index(tid) for _, tid, _ in wakings),
        f12=packed(flags for *_, flags in wakings),
    )


def process_tree(ts, processes=(), threads=()):
    """A process is (pid, name), and a thread (pid, tid)."""
    listed = [message(f1=pid, f3=[name, "--flag"]) for pid, name in processes]
    return packet(ts, f2=message(f1=listed, f2=[message(f1=tid, f3=pid) for pid, tid in threads]))


def snapshot(*clocks, sequence=1):
    return packet(sequence=sequence, f6=message(f1=list(clocks)))


def track(uuid, name=None, parent=None, **fields):
    return packet(f60=message(f1=uuid, f2=name, f5=parent, **fields))


def thread_track(uuid, pid, tid, name=None):
    return track(uuid, f4=message(f1=pid, f2=tid, f5=name))


BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4


def track_event(ts, kind, uuid, name=None, **fields):
    return packet(ts, f11=message(f9=kind, f11=uuid, f23=name, **fields))


def surface_frame(pid, token, expected, actual, jank=1, layer="TX - main"):
    """Each of the two is (start, end)."""
    out = b""
    for number, (start, end) in ((3, expected), (4, actual)):
        cookie = start * 8 + number
        frame = message(f1=cookie, f2=token, f4=pid, f5=layer, f9=jank if number == 4 else None)
        out += packet(start, f76=field(number, frame)) + packet(end, f76=message(f5=message(f1=cookie)))
    return out
