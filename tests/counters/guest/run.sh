#!/usr/bin/env bash
# usage: run.sh TEST_PROGRAM PROBE [KERNEL_IMAGE]
# Boots an arm64 Linux under QEMU with the two static programs. The image may also be named by
# ZONETRACE_ARM64_KERNEL; docs/counters.md says where to get one. Status 77 means skipped.
set -euo pipefail

kernel=${3:-${ZONETRACE_ARM64_KERNEL:-}}
if [[ -z $kernel ]]; then
  echo "skipped: set ZONETRACE_ARM64_KERNEL to an arm64 kernel image"
  exit 77
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
install -m 755 "$1" "$work/init"
install -m 755 "$2" "$work/zonetrace-probe"
(cd "$work" && printf 'init\nzonetrace-probe\n' | cpio --quiet -o -H newc >initrd)

# Without -icount, QEMU's PMU counts no instructions. It exits with 0 even after a panic.
timeout 280 qemu-system-aarch64 -M virt -cpu cortex-a76 -smp 2 -m 256 -icount shift=1 -nic none -nographic \
  -no-reboot -kernel "$kernel" -initrd "$work/initrd" -append 'console=ttyAMA0 quiet panic=-1' </dev/null |
  tee "$work/output"
grep -q 'verdict: passed' "$work/output"
