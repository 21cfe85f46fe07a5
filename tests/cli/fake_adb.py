"""Stands in for adb and a phone. FAKE_PHONE names a folder with phone.json, where calls.txt is kept.

It follows adb's commandline.cpp and transport.cpp, and atrace.cpp: exec-out merges stderr into stdout
and drops the exit status, `shell` damages line ends, and atrace refuses a category that it lacks.
As in perfetto_cmd.cc, perfetto prints the id of its background process, and writes its file when that ends.
As in ftrace_config_muxer.cc before Android 13, it records no kernel event if another left tracing_on set.
The phone's shell is a real one, with these programs in place of the phone's.
"""

import getopt
import json
import os
import signal
import subprocess
import sys
import zlib
from pathlib import Path

HOME = Path(os.environ["FAKE_PHONE"])
PHONE = json.loads((HOME / "phone.json").read_text())


def adb(words):
    devices = PHONE["devices"]
    if words == ["devices"]:
        print("* daemon not running; starting now at tcp:5037", file=sys.stderr)
        print(
            "List of devices attached", *(f"{name}\t{state}" for name, state in devices.items()), "", sep="\n"
        )
        return
    flag, serial, service, line = words
    if flag != "-s" or devices.get(serial) != "device" or (HOME / "unplugged").exists():
        sys.exit(f"error: device '{serial}' not found")
    programs = "".join(f'{name}() {{ "$PYTHON" -S "$FAKE" {name} "$@"; }}\n' for name in PROGRAMS)
    programs += 'getprop() { cat "$FAKE_PHONE/$1"; }\nuname() { echo 5.10.43-android12; }\n'
    programs += 'cd() { command cd "$FAKE_PHONE/root$1"; }\n'
    environment = {**os.environ, "PYTHON": sys.executable, "FAKE": __file__, "SERIAL": serial}
    output = subprocess.run(
        ["sh", "-c", programs + line], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment
    ).stdout
    if PHONE.get("unplug_while_sending") and "cat data/" in line:
        output = output[: len(output) // 2]
        (HOME / "unplugged").touch()
    sys.stdout.buffer.write(output if service == "exec-out" else output.replace(b"\n", b"\r\n"))
    if (HOME / "unplugged").exists():
        sys.exit(PHONE.get("status_when_unplugged", 0))


def atrace(words):
    with (HOME / "calls.txt").open("a") as calls:
        print(os.environ["SERIAL"], *words, file=calls)
    found, categories = getopt.gnu_getopt(words, "a:b:z", ["async_start", "async_stop", "list_categories"])
    options = dict(found)
    for category in categories:
        if category not in PHONE["categories"]:
            sys.exit(f'error enabling tracing category "{category}"')
    if "--list_categories" in options:
        for category in PHONE["categories"]:
            print(f"  {category:>10} - About {category}")
    elif PHONE.get("busy"):
        print("error writing to /sys/kernel/tracing/buffer_size_kb: Out of memory (12)", file=sys.stderr)
        print("unable to start tracing", file=sys.stderr)
    elif "--async_start" in options:
        print("capturing trace...", end="")
    else:
        trace = (HOME / "trace.txt").read_bytes()
        dump = zlib.compress(trace) if "-z" in options else trace
        if PHONE.get("unplug_while_sending"):
            dump = dump[: len(dump) // 2]
            (HOME / "unplugged").touch()
        sys.stdout.buffer.write(b" done\nTRACE:\n" + dump)


def ps(words):
    if words == ["-t"]:
        print("USER     PID   PPID  VSIZE  RSS     WCHAN    PC        NAME")
        print("u0_a51    700   120   900000 40000 ffffffff 00000000 S com.example.longer.game")
    elif words[0] == "-A":
        print("USER           PID  PPID NAME\nu0_a51         700   120 com.example.longer.game")
    else:
        print("USER           PID   TID CMD\nu0_a51         700   700 ple.longer.game")


def perfetto(words):
    flags = ["txt", "background", "help", "query"] + ["background-wait"] * PHONE.get(
        "perfetto_can_wait", True
    )
    options = dict(getopt.getopt(words, "c:o:", flags)[0])
    if "--help" in options:
        sys.exit(" ".join(f"--{flag}" for flag in flags))
    sessions = PHONE.get("perfetto_sessions", 0)
    if "--query" in options:
        return print(f"num_sessions: {sessions}\nnum_sessions_started: {sessions}")
    switch = HOME / "root/sys/kernel/tracing/tracing_on"
    is_old = int((HOME / "ro.build.version.sdk").read_text()) < 33
    if is_old and not sessions and switch.exists() and switch.read_text() == "1\n":
        (HOME / "trace.pftrace").write_bytes((HOME / "processes.pftrace").read_bytes())
    if PHONE.get("busy"):
        sys.exit("Could not connect to the traced socket")
    (HOME / "config.txt").write_text(sys.stdin.read())
    (HOME / "output.txt").write_text(options["-o"])
    if not PHONE.get("perfetto_dies"):
        (HOME / "root/proc/4321").mkdir(parents=True)
    print(4321)


def kill(words):
    if words == ["-TERM", "4321"] and (HOME / "root/proc/4321").is_dir():
        output = HOME / "root" / (HOME / "output.txt").read_text().lstrip("/")
        output.write_bytes((HOME / "trace.pftrace").read_bytes())
        (HOME / "root/proc/4321").rmdir()
    elif words[1] != "4321" and (HOME / "root/data/local/tmp/zonetrace-probe").exists():
        # The probe is a real program, which this phone's shell started.
        os.kill(int(words[1]), signal.SIGTERM)


PROGRAMS = {"atrace": atrace, "ps": ps, "perfetto": perfetto, "kill": kill}
{"adb": adb, **PROGRAMS}[sys.argv[1]](sys.argv[2:])
