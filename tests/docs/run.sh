#!/bin/sh
# The manual's examples, flags and links. Usage: run.sh BUILD/tests/docs
set -eu
exec python3 -B "$(dirname "$0")/check.py" "$(realpath -m "${1:?}/../../ksweep")"
