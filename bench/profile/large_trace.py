"""Speed and peak memory of `ksweep profile` on a large trace, plain and gzipped.

Each launch has the five events that Kineto writes for it: an operator, a runtime call, the kernel
and two arrows. There is no indentation and kernel names are short, so a byte costs more to parse
than in a trace from PyTorch.
"""

import argparse
import gzip
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

KERNEL_NS = 12_345
SHAPES = 500
LAUNCH = (
    '{"ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 118, "tid": 118, "ts": %(ts)d.125, '
    '"dur": 41.377, "args": {"External id": %(id)d, "Record function id": 0, '
    '"Concrete Inputs": ["", ""], "Input type": ["c10::BFloat16", "c10::BFloat16"], '
    '"Input Strides": [[4096, 1], [1, 4096]], "Input Dims": [[%(m)d, 4096], [4096, 14336]], '
    '"Ev Idx": %(id)d}},\n'
    '{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 118, "tid": 118, '
    '"ts": %(ts)d.625, "dur": 7.019, "args": {"External id": %(id)d, "cbid": 211, '
    '"correlation": %(id)d}},\n'
    '{"ph": "s", "id": %(id)d, "pid": 118, "tid": 118, "ts": %(ts)d.625, "cat": "ac2g", '
    '"name": "ac2g"},\n'
    '{"ph": "X", "cat": "kernel", "name": "nvjet_sm90_tst_256x128_64x4_1x2_h_bz_coopA_TNT", '
    '"pid": 0, "tid": 7, "ts": %(ts)d.875, "dur": 12.345, "args": {"External id": %(id)d, '
    '"queued": 0, "device": 0, "context": 1, "stream": 7, "correlation": %(id)d, '
    '"registers per thread": 168, "shared memory": 213220, "blocks per SM": 1.000000, '
    '"warps per SM": 12.000000, "grid": [2, 66, 1], "block": [384, 1, 1], '
    '"est. achieved occupancy %%": 0}},\n'
    '{"ph": "f", "id": %(id)d, "pid": 0, "tid": 7, "ts": %(ts)d.875, "cat": "ac2g", '
    '"name": "ac2g", "bp": "e"},\n'
)


def write_trace(path: Path, size_bytes: int) -> int:
    """Return the number of launches."""
    launches = 0
    with path.open("w") as trace:
        written = trace.write('{"traceEvents": [\n')
        while written < size_bytes:
            launches += 1
            fields = {"id": launches, "ts": 5 * 10**12 + 50 * launches, "m": 1 + launches % SHAPES}
            written += trace.write(LAUNCH % fields)
        trace.write('{"ph": "i", "name": "Record Window End"}]}\n')
    return launches


def measure(ksweep: str, path: Path, size_bytes: int, launches: int) -> None:
    start = time.monotonic()
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen([ksweep, "profile", str(path), "--format", "json"], stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        wall_s = time.monotonic() - start
        output.seek(0)
        if status or json.load(output)["total_gpu_time_ns"] != launches * KERNEL_NS:
            raise SystemExit(f"{path.name} was not read correctly")
    cpu_s = usage.ru_utime + usage.ru_stime
    print(
        f"{path.name:14} {size_bytes / 1e6 / cpu_s:4.0f} MB/s of JSON by CPU time, "
        f"{size_bytes / 1e6 / wall_s:4.0f} by the clock; "
        f"peak memory {usage.ru_maxrss * 1024 / 1e6:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ksweep")
    parser.add_argument("--megabytes", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        plain, packed = Path(folder, "trace.json"), Path(folder, "trace.json.gz")
        launches = write_trace(plain, arguments.megabytes * 10**6)
        with plain.open("rb") as source, gzip.open(packed, "wb", compresslevel=1) as target:
            shutil.copyfileobj(source, target)
        size_bytes = plain.stat().st_size
        print(f"{size_bytes / 1e6:.0f} MB, {5 * launches} events")
        for path in (plain, packed):
            measure(arguments.ksweep, path, size_bytes, launches)


if __name__ == "__main__":
    main()
