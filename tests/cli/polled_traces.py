"""Writes the packets of Perfetto's probes for memory, power and packages. Times are in milliseconds."""

import struct

from perfetto_traces import message, packet, varint

MS = 1_000_000
MEM_TOTAL, MEM_AVAILABLE = 1, 3
PSWPIN, PSWPOUT = 41, 42
MEMORY_SOME = 5


def keyed(values):
    return [message(f1=key, f2=value) for key, value in (values or {}).items()]


def process_stats(ms, pid, rss=None, anon=None, file=None, swap=None, **more):
    return packet(ms * MS, f9=message(f1=message(f1=pid, f3=rss, f4=anon, f5=file, f7=swap, **more)))


def sys_stats(ms, meminfo=None, vmstat=None, psi=None, **more):
    return packet(ms * MS, f7=message(f1=keyed(meminfo), f2=keyed(vmstat), f14=keyed(psi), **more))


def battery(ms, percent, **more):
    return packet(ms * MS, f38=varint(2 << 3 | 5) + struct.pack("<f", percent) + message(**more))


def rail_names(*rails, session=None):
    """A rail is (name, subsystem), and its index is its place."""
    described = [message(f1=index, f2=name, f3=subsystem) for index, (name, subsystem) in enumerate(rails)]
    return packet(MS, f40=message(f1=described, f3=session))


def energies(ms, *microwatt_seconds, session=None):
    """The poll comes 5 ms after the meter's own time."""
    data = [message(f1=index, f2=ms, f3=energy) for index, energy in enumerate(microwatt_seconds)]
    return packet((ms + 5) * MS, f40=message(f2=data, f3=session))


def packages(*listed):
    """A package is (name, uid, debuggable)."""
    return packet(f47=message(f1=[message(f1=name, f2=uid, f3=debug, f5=35) for name, uid, debug in listed]))
