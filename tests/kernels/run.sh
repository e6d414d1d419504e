#!/bin/sh
# Tests what a sweep here cannot: the AMD code path, emulated, and the number conversions.
# Usage: tests/kernels/run.sh BUILD_FOLDER
# CXX must know _Float16: g++ 12 (13 on AArch64) or clang++ 15.
set -eu

out=${1:?usage: $0 BUILD_FOLDER}
here=$(dirname "$0")
passed=0
failed=0

compile() {
    "${CXX:-c++}" -std=gnu++14 -O1 -fno-strict-aliasing -Wall -Wextra -Wno-unknown-pragmas "$@"
}

# Prints 1 if the first argument is among the others, and 0 if not.
among() {
    word=$1
    shift
    case " $* " in
    *" $word "*) echo 1 ;;
    *) echo 0 ;;
    esac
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

# Arguments: dtype layout block_m block_n block_k warp_m warp_n stages
check_gemm() {
    check "gemm_$(echo "$*" | tr ' ' _)" "$here/gemm_amd_test.cc" "$out/emulator.o" \
        -Ddtype_is_bf16="$(among "$1" bf16)" -Ddtype_is_fp16="$(among "$1" fp16)" \
        -Da_is_k_major="$(among "$2" rcr rrr)" -Db_is_k_major="$(among "$2" rcr ccr)" \
        -Dblock_m="$3" -Dblock_n="$4" -Dblock_k="$5" -Dwarp_m="$6" -Dwarp_n="$7" -Dstages="$8"
}

mkdir -p "$out"
compile -O2 -c -o "$out/emulator.o" "$here/emulator.cc"

check cpu_numbers "$here/cpu_numbers_test.cc"
check_gemm bf16 rcr 128 128 64 64 64 2
check_gemm bf16 rrr 16 64 32 16 16 1
check_gemm bf16 ccr 64 32 128 32 16 1
check_gemm bf16 crr 32 128 32 16 32 2
check_gemm fp16 rcr 32 32 128 16 32 1
check_gemm fp16 rrr 64 256 32 32 64 2
check_gemm fp16 ccr 256 32 32 64 32 1
check_gemm fp16 crr 16 32 64 16 16 2
check_gemm fp32 rcr 32 64 16 32 32 2
check_gemm fp32 rrr 32 32 64 16 16 1
check_gemm fp32 ccr 16 64 16 16 16 2
check_gemm fp32 crr 64 64 32 32 32 1

echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
