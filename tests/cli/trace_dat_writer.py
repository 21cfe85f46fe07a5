"""Writes small trace.dat files, as the manual pages trace-cmd.dat.v6 and trace-cmd.dat.v7 describe them."""

import subprocess
import zlib
from dataclasses import dataclass, field

PAGE = 4096
COMMON = [
    ("unsigned short common_type", 2),
    ("unsigned char common_flags", 1),
    ("unsigned char common_preempt_count", 1),
    ("int common_pid", 4),
]
SWITCH_FORMAT = (
    '"prev_comm=%s prev_pid=%d prev_prio=120 prev_state=%s%s ==> next_comm=%s next_pid=%d next_prio=110", '
    'REC->prev_comm, REC->prev_pid, REC->prev_state & 255 ? __print_flags(REC->prev_state & 255, "|", '
    '{ 1, "S" }, { 2, "D" }) : "R", REC->prev_state & 256 ? "+" : "", REC->next_comm, REC->next_pid'
)
SYMBOLS = b"00001000 T tracing_mark_write\n00002000 T schedule\n00003000 t vfs_read\t[fs]\n00004000 T _end\n"


@dataclass
class Writer:
    version: int = 6
    order: str = "little"
    long_size: int = 8
    compression: str = "none"
    options: list = field(default_factory=list)
    more_types: dict = field(default_factory=dict)
    ratio_format: str = '"ratio=%d of %s", REC->work / REC->time, __get_str(what)'

    def types(self):
        """name: (id, system, fields, print format). A size of 0 is the rest of the record."""
        long = self.long_size
        task = [("char {}_comm[16]", 16), ("int {}_pid", 4)]
        prev, then = ([(text.format(side), size) for text, size in task] for side in ("prev", "next"))
        address = '"%ps", (void *)REC->func'
        return {
            "print": (
                5,
                "ftrace",
                [("unsigned long ip", long), ("char buf[]", 0)],
                '"%ps: %s", (void *)REC->ip, REC->buf',
            ),
            "kernel_stack": (4, "ftrace", [("long size", long), ("unsigned long caller[8]", 0)], '""'),
            "funcgraph_entry": (11, "ftrace", [("unsigned long func", long)], address),
            "funcgraph_exit": (10, "ftrace", [("unsigned long func", long)], address),
            "sched_switch": (300, "sched", [*prev, ("long prev_state", long), *then], SWITCH_FORMAT),
            **self.more_types,
            "ratio": (
                301,
                "sched",
                [("int work", 4), ("int time", 4), ("__data_loc char[] what", 4)],
                self.ratio_format,
            ),
        }

    def number(self, value, size):
        return (value % (1 << 8 * size)).to_bytes(size, self.order)

    def sized(self, data, size):
        return self.number(len(data), size) + data

    def record(self, name, tid, *values, flags=0, tail=b""):
        type_id, _, fields, _ = self.types()[name]
        data = self.number(type_id, 2) + bytes([flags, 0]) + self.number(tid, 4)
        for (_, size), value in zip(fields, values, strict=True):
            data += value.ljust(size, b"\0") if isinstance(value, bytes) else self.number(value, size)
        data += tail
        return data + bytes(-len(data) % 4)

    def switch(self, prev, state, then):
        return self.record("sched_switch", prev, b"t%d" % prev, prev, state, b"t%d" % then, then)

    def marker(self, tid, text):
        return self.record("print", tid, 0x1008, text + b"\n\0")

    def entry(self, kind, delta):
        return self.number(kind | delta << 5 if self.order == "little" else kind << 27 | delta, 4)

    def page(self, *timed_records, lost=0):
        now = timed_records[0][0]
        start, data = self.number(now, 8), b""
        for ts, record in timed_records:
            delta, now = ts - now, ts
            if delta >= 1 << 27:
                data += self.entry(30, delta % (1 << 27)) + self.number(delta >> 27, 4)
                delta = 0
            if len(record) > 112:
                data += self.entry(0, delta) + self.number(len(record) + 4, 4) + record
            else:
                data += self.entry(len(record) // 4, delta) + record
        commit = self.number(len(data) | (3 << 30 if lost else 0), self.long_size)
        return (start + commit + data + self.number(lost, self.long_size)).ljust(PAGE, b"\0")

    def formats(self, wanted):
        texts = []
        for name, (type_id, system, fields, printed) in self.types().items():
            text, offset = f"name: {name}\nID: {type_id}\nformat:\n", 0
            for declaration, size in COMMON + fields:
                signed = int(not declaration.startswith("unsigned"))
                text += f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n"
                text += "\n" * declaration.endswith("common_pid")
                offset += size
            if system == wanted:
                texts.append(self.sized(f"{text}\nprint fmt: {printed}\n".encode(), 8))
        return self.number(len(texts), 4) + b"".join(texts)

    def parts(self):
        header = 8 + self.long_size
        layout = (
            "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
            f"\tfield: local_t commit;\toffset:8;\tsize:{self.long_size};\tsigned:1;\n"
            "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
            f"\tfield: char data;\toffset:{header};\tsize:{PAGE - header};\tsigned:1;\n"
        )
        return [
            b"header_page\0" + self.sized(layout.encode(), 8) + b"header_event\0" + self.sized(b"", 8),
            self.formats("ftrace"),
            self.number(1, 4) + b"sched\0" + self.formats("sched"),
            self.sized(SYMBOLS, 4),
            self.sized(b"", 4),
            self.sized(b"7 t7\n9 only named here\n", 8),
        ]

    def option_bytes(self, options):
        return b"".join(self.number(option, 2) + self.sized(data, 4) for option, data in options)

    def packed(self, data):
        if self.compression == "zlib":
            packed = zlib.compress(data)
        else:
            packed = subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout
        return self.number(len(packed), 4) + self.number(len(data), 4) + packed

    def section(self, section_id, data, compressed=False):
        return self.number(section_id, 2) + self.number(compressed, 2) + bytes(4) + self.sized(data, 8)

    def file(self, *cpus):
        """Each CPU is a list of pages."""
        start = b"\x17\x08\x44tracing%d\0" % self.version
        start += bytes([self.order == "big", self.long_size]) + self.number(PAGE, 4)
        return self.version_6(start, cpus) if self.version == 6 else self.version_7(start, cpus)

    def version_6(self, out, cpus):
        out += b"".join(self.parts()) + self.number(len(cpus), 4)
        out += b"options  \0" + self.option_bytes(self.options) + bytes(2) + b"flyrecord\0"
        data = b""
        for pages in cpus:
            out += self.number(PAGE + len(data), 8) + self.number(PAGE * len(pages), 8)
            data += b"".join(pages)
        assert len(out) <= PAGE
        return out.ljust(PAGE, b"\0") + data

    def version_7(self, start, cpus):
        compressed = self.compression != "none"
        start += self.compression.encode() + b"\0" + b"1\0"
        at, body, options = len(start) + 8, b"", [*self.options, (8, self.number(len(cpus), 4))]
        for section_id, part in enumerate(self.parts(), 16):
            options.append((section_id, self.number(at + len(body), 8)))
            body += self.section(section_id, self.packed(part) if compressed else part, compressed)
        first_options = at + len(body)
        buffer_at = first_options + len(self.section(0, self.option_bytes([*options, (0, bytes(8))])))

        data, table = b"", b""
        for cpu, pages in enumerate(cpus):
            data += bytes(-(buffer_at + 16 + len(data)) % PAGE)
            stored = b"".join(map(self.packed, pages) if compressed else pages)
            table += (
                self.number(cpu, 4) + self.number(buffer_at + 16 + len(data), 8) + self.number(len(stored), 8)
            )
            data += self.number(len(pages), 4) * compressed + stored
        buffer = (
            self.number(buffer_at, 8) + b"\0mono\0" + self.number(PAGE, 4) + self.number(len(cpus), 4) + table
        )

        last_options = self.number(buffer_at + 16 + len(data), 8)
        body += self.section(0, self.option_bytes([*options, (0, last_options)]))
        body += self.section(3, data, compressed)
        body += self.section(0, self.option_bytes([(3, buffer), (0, bytes(8))]))
        return start + self.number(first_options, 8) + body
