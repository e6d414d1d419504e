#!/bin/sh
# On a GPU: `compare` must pass repeated runs of one campaign, and fail a kernel that does 5% more work.
# Usage: bench/compare/planted.sh KSWEEP [more flags of run]
set -eu
ksweep=$(realpath "$(command -v "$1")")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")"/chain.* "$work"
cd "$work"

for run in first second third; do
    "$ksweep" run chain.yaml --out $run "$@" >/dev/null
done
sed -i 's/^#define STEPS 100$/#define STEPS 105/' chain.cu
"$ksweep" run chain.yaml --out planted "$@" >/dev/null

expect() {
    status=0
    "$ksweep" compare "$2" "$3" || status=$?
    [ "$status" = "$1" ] || { echo "FAILED: $2 against $3 gave the exit status $status" && failed=1; }
    echo
}
failed=0
expect 0 first second
expect 0 second third
expect 0 third first
expect 1 first planted
exit $failed
