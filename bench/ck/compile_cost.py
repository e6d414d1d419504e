#!/usr/bin/env python3
"""Compare the CPU time of `ksweep build` with that of one CK benchmark executable per instance.

Both build the GEMM instances of one CK config with the same compiler and headers, from nothing.
The peer is CK's own gemm_benchmark_single.cpp around each header of `ksweep ck-gemm`, with the
options of its CMakeLists.txt. Neither side gets the -mllvm options of CK's top-level project, under
which upstream clang takes minutes for an instance; both get the family's inlining flag instead.

CK's executable always has the kernels for split-K, so the target applies to a sweep that has them
too. A sweep without them is also measured. The exit status is 1 if the target is missed.
"""

import argparse
import contextlib
import ctypes
import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from running import children_cpu_s, run

HERE = Path(__file__).resolve().parent
TARGET = "gfx942"
DATATYPE = "fp16"
LAYOUT = "rcr"
MOST_RATIO = 1 / 3
PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """ksweep does not wait for its compiler processes, whose time would otherwise go uncounted."""
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise SystemExit("cannot count the time of ksweep's children")


def descendants_cpu_s() -> float:
    """Wait for all descendants, and return their CPU time so far."""
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return children_cpu_s()


def build_with_ksweep(
    options: argparse.Namespace, folder: Path, splits: list[int]
) -> tuple[int, float]:
    """Return the number of kernel configurations and the CPU time, with the reference's."""
    folder.mkdir()
    campaign = folder / "campaign.json"
    sweep = {
        "family": "ck-gemm",
        "config": str(options.config.resolve()),
        "dtype": DATATYPE,
        "layout": LAYOUT,
        "compiler": options.compiler,
        "parameters": {"split_k": splits},
    }
    campaign.write_text(json.dumps(sweep))
    flags = ["--target", TARGET, "--jobs", str(options.jobs), "--format", "json"]
    start_s = descendants_cpu_s()
    report = json.loads(run(options.ksweep, "build", campaign, *flags, cache=folder))["sweeps"][0]
    cpu_s = descendants_cpu_s() - start_s
    if report["failures"]:
        raise SystemExit(f"ksweep failed to build some: {report['failures'][0]['cause']}")
    return len(report["instances"]) // len(splits), cpu_s


def build_executable(options: argparse.Namespace, header: Path) -> None:
    output = header.with_suffix("")
    language = ["-x", "hip", f"--offload-arch={TARGET}", "-std=c++20", "-O3", "-DNDEBUG"]
    language += ["-Wno-invalid-constexpr", "-fgpu-inline-threshold=1000000"]
    own = ["-Wno-undefined-func-template", "-Wno-float-equal", "--offload-compress"]
    source = options.sources / "gemm_benchmark_single.cpp"
    # The HIP runtime from scripts/ck-headers comes without the libraries that it needs itself.
    link = ["--hip-link", "-Wl,--allow-shlib-undefined", "-o", str(output)]
    run(options.compiler, *language, *own, "-include", header, source, *link)
    output.unlink()


def build_executables(options: argparse.Namespace, folder: Path) -> tuple[int, float]:
    """Return the number of executables and the CPU time, without that of writing the headers."""
    kind = ["--gpu_target", TARGET, "--datatype", DATATYPE, "--layout", LAYOUT]
    paths = ["--working_path", str(folder), "--config_json", str(options.config)]
    run(options.ksweep, "ck-gemm", *kind, *paths, "--gen_all_individual")
    headers = sorted(folder.glob("gemm_single_*.hpp"))
    start_s = descendants_cpu_s()
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda header: build_executable(options, header), headers))
    return len(headers), descendants_cpu_s() - start_s


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    rocm = Path(os.environ.get("ROCM_PATH", "/opt/rocm"))
    parser.add_argument("--ksweep", default="build/ksweep")
    parser.add_argument("--compiler", default="clang++-19")
    parser.add_argument("--config", type=Path, default=HERE / "config.json")
    parser.add_argument("--jobs", type=int, default=1, help="on both sides (default: 1)")
    parser.add_argument(
        "--sources", type=Path, default=rocm / "share/ck-gemm", help="CK's tile_engine/ops/gemm"
    )
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    adopt_orphans()
    print(run(options.compiler, "--version").splitlines()[0], flush=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        peers, peer_s = build_executables(options, folder / "peers")
        print(f"CK's benchmark, {peers} executables: {peer_s:.1f} CPU-s", flush=True)
        count, split_s = build_with_ksweep(options, folder / "split", [1, 2])
        print(f"ksweep build, {count} instances with split-K: {split_s:.1f} CPU-s", flush=True)
        _, whole_s = build_with_ksweep(options, folder / "whole", [1])
        print(f"ksweep build, {count} instances without: {whole_s:.1f} CPU-s", flush=True)
    if peers != count:
        raise SystemExit(f"the peer built {peers} instances, and ksweep {count}")
    print(f"ratio: {split_s / peer_s:.3f} with split-K, {whole_s / peer_s:.3f} without")
    if split_s > MOST_RATIO * peer_s:
        raise SystemExit(f"the target of {MOST_RATIO:.3f} is missed")


if __name__ == "__main__":
    main()
