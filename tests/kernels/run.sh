#!/bin/sh
# Tests what a sweep here cannot: the AMD code path, emulated, and the number conversions.
# Usage: tests/kernels/run.sh BUILD_FOLDER [WORD]
# Each NAME_test.cc here (with WORD in NAME) is a program that prints a line starting with "ok" or
# "FAILED" for each case. If there is a table NAME_test.txt, the program is built for each of its
# rows, as flags.awk reads them.
# CXX must know _Float16: g++ 12 (13 on AArch64) or clang++ 15.
set -eu

out=${1:?usage: $0 BUILD_FOLDER [WORD]}
here=$(dirname "$0")
passed=0
failed=0

compile() {
    "${CXX:-c++}" -std=gnu++14 -O1 -fno-strict-aliasing -Wall -Wextra -Wno-unknown-pragmas \
        -iprefix "$here/../../kernels/" "$@"
}

# Builds and runs one program, and counts its "ok" and "FAILED" lines.
# Arguments: its name, then the compiler's.
check() {
    name=$1
    program=$out/$name
    shift
    { compile -o "$program" "$@" && "$program"; } >"$program.log" ||
        echo "FAILED with status $?" >>"$program.log"
    passed=$((passed + $(grep -c '^ok' "$program.log" || true)))
    failed=$((failed + $(grep -c '^FAILED' "$program.log" || true)))
    sed -n "s/^FAILED/FAILED $name:/p" "$program.log"
}

mkdir -p "$out"
compile -O2 -c -o "$out/emulator.o" "$here/emulator.cc"

for source in "$here"/*"${2:-}"*_test.cc; do
    stem=$(basename "$source" _test.cc)
    table=${source%.cc}.txt
    row=0
    if [ -f "$table" ]; then awk -f "$here/flags.awk" "$table"; else echo; fi >"$out/flags"
    while read -r flags; do
        row=$((row + 1))
        # shellcheck disable=SC2086 # Each flag is one word.
        check "${stem}_$row" "$source" "$out/emulator.o" $flags
    done <"$out/flags"
done

echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
