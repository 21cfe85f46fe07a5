#!/usr/bin/env bash
# run.sh BUILD [TARGET|all] [SECONDS] fuzzes with BUILD's fuzzer. What it learns stays in BUILD for the next run.
set -euo pipefail

build=$1
inputs=$(dirname "${BASH_SOURCE[0]}")/inputs
chosen=${2:-all}
seconds=${3:-300}

known=()
for folder in "$inputs"/*/; do known+=("$(basename "$folder")"); done
targets=("$chosen")
[[ $chosen != all ]] || targets=("${known[@]}")
if [[ ! -d $inputs/${targets[0]} || ! $seconds =~ ^[1-9][0-9]*$ ]]; then
  echo "give a target, then whole seconds; the targets are: all ${known[*]}" >&2
  exit 2
fi

for target in "${targets[@]}"; do
  options=(-max_total_time="$seconds" -timeout=20 -malloc_limit_mb=512 -len_control=0 -entropic=0 -print_final_stats=1)
  leaks=1
  # libtraceevent leaks parts of a format that it refuses.
  [[ $target != trace_dat ]] || leaks=0
  mkdir -p "$build/corpus/$target" "$build/findings/$target"
  echo "fuzzing $target; a finding goes to $build/findings/$target" >&2
  ZONETRACE_FUZZ_TARGET=$target ASAN_OPTIONS=detect_leaks=$leaks:handle_abort=1 UBSAN_OPTIONS=print_stacktrace=1 \
    "$build/tests/fuzz/fuzzer" "${options[@]}" -artifact_prefix="$build/findings/$target/" \
    "$build/corpus/$target" "$inputs/$target"
done
