#!/usr/bin/env python3
"""An exhaustive sweep of stencil.cu from cold caches, on an NVIDIA GPU.

Times ksweep, Kernel Tuner, a script that builds one program per instance with nvcc on all cores
and runs them, and plain NVRTC on all cores. Only ksweep verifies. Needs kernel_tuner and
cuda-bindings.
"""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

from harness import HERE, Instance, Ksweep, parser

SOURCE = (HERE / "stencil.cu").read_text()
SIZE = 4096
PAIRS = 5  # of ksweep and plain NVRTC in turn, since a shared host's cores vary in speed
CORES = len(os.sched_getaffinity(0))


def macros(instance: Instance) -> list[str]:
    return [f"-D{name}={value}" for name, value in instance.items()]


def nvrtc_seconds(instance: Instance, arch: str) -> float:
    from cuda.bindings import nvrtc

    options = [word.encode() for word in [f"-arch={arch}", "--no-cache", *macros(instance)]]
    _, program = nvrtc.nvrtcCreateProgram(SOURCE.encode(), b"stencil.cu", 0, [], [])
    begun = time.monotonic()
    (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
    assert status == nvrtc.nvrtcResult.NVRTC_SUCCESS
    return time.monotonic() - begun


def nvrtc_floor(instances: list[Instance], arch: str) -> float:
    """The compiles' own time with every core busy, divided by the cores."""
    with ProcessPoolExecutor(CORES) as pool:
        return sum(pool.map(nvrtc_seconds, instances, [arch] * len(instances))) / CORES


def nvcc_script(instances: list[Instance], arch: str, folder: Path) -> float:
    def build(number: int) -> Path:
        program = folder / f"instance{number}"
        code = f"-gencode=arch={arch.replace('sm', 'compute')},code={arch}"
        command = ["nvcc", "-O3", code, *macros(instances[number]), str(HERE / "standalone.cu")]
        subprocess.run([*command, "-o", program], check=True)
        return program

    with ThreadPoolExecutor(CORES) as pool:
        programs = list(pool.map(build, range(len(instances))))
    return min(float(subprocess.check_output([program])) for program in programs)


def kernel_tuner_sweep(instances: list[Instance]) -> Callable[[], float]:
    """Python's imports and the making of inputs are left out of its time."""
    import kernel_tuner
    import numpy

    random = numpy.random.default_rng(1)
    sizes = [SIZE * SIZE, (SIZE + 14) ** 2, 15 * 15]
    arguments = [*(random.random(size, numpy.float32) for size in sizes), numpy.int32(SIZE)]
    values = {name: sorted({instance[name] for instance in instances}) for name in instances[0]}
    print(f"Kernel Tuner {kernel_tuner.__version__}")

    def sweep() -> float:
        results, _ = kernel_tuner.tune_kernel(
            "stencil",
            SOURCE,
            (SIZE, SIZE),
            arguments,
            values,
            restrictions=["staged or not padded"],
            grid_div_x=["block_size_x", "tile_x"],
            grid_div_y=["block_size_y", "tile_y"],
            lang="nvcuda",
            quiet=True,
        )
        assert len(results) == len(instances)
        return 1e3 * min(float(result["time"]) for result in results)

    return sweep


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--without-peers", action="store_true", help="only ksweep and plain NVRTC")
    arguments = options.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["CUDA_CACHE_PATH"] = str(folder / "driver-cache")
        times_s, shares = [], []
        for pair in range(PAIRS):
            ksweep = Ksweep(arguments.ksweep, folder / str(pair))
            instances = ksweep.instances(HERE / "stencil.yaml")
            cold = ksweep.run(HERE / "stencil.yaml")
            ranking = cold.report["rankings"][0]
            floor_s = nvrtc_floor(instances, ranking["arch"])
            times_s.append(cold.wall_s)
            shares.append(cold.wall_s / floor_s)
            best_us = cold.winner()["time_us"]
            print(f"ksweep cold   {cold.wall_s:6.2f} s  best {best_us:.0f} us; {cold.summary}")
            print(f"NVRTC / cores {floor_s:6.2f} s  ksweep takes {shares[-1]:.3f}x this")
        cold_s = statistics.median(times_s)
        warm = ksweep.run(HERE / "stencil.yaml")
        print(f"{ranking['device']}, {CORES} cores, {len(instances)} instances")
        print(f"ksweep cold   {cold_s:6.2f} s  the median; {statistics.median(shares):.3f}x NVRTC")
        print(f"ksweep warm   {warm.wall_s:6.2f} s  {warm.summary}")
        if arguments.without_peers:
            return
        for peer, sweep in [
            ("Kernel Tuner", kernel_tuner_sweep(instances)),
            ("nvcc script", lambda: nvcc_script(instances, ranking["arch"], folder)),
        ]:
            begun = time.monotonic()
            best_us = sweep()
            wall_s = time.monotonic() - begun
            ratio = wall_s / cold_s
            print(f"{peer:13} {wall_s:6.1f} s  best {best_us:.0f} us; {ratio:.1f}x ksweep")


if __name__ == "__main__":
    main()
