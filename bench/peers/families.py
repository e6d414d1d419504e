#!/usr/bin/env python3
"""The built-in families' winners beside PyTorch and the vendor's library, on an NVIDIA GPU.

Sweeps each group of families.yaml from a cold compile cache, and then times its peers on the same
shapes. "Apart" is the same winner with `overlap: false`. Needs torch and PyYAML.
"""

import multiprocessing
import os
import statistics
import tempfile
from collections import defaultdict
from concurrent.futures import Executor, ProcessPoolExecutor
from pathlib import Path

import torch_forms
import yaml
from harness import HERE, Json, Ksweep, Sweep, parser

COPIED_BYTES = 2**31  # read and written
LARGE_BYTES = 250e6


def without_overlap(rankings: list[Json]) -> Json:
    """A campaign of only the winners, whose calls may not start during the one before."""
    sweeps = [
        ranking["options"]
        | {
            "family": ranking["family"],
            "overlap": False,
            "parameters": ranking["results"][0]["parameters"],
            "shapes": [ranking["shape"]],
        }
        for ranking in rankings
    ]
    return {"baselines": False, "sweeps": sweeps}


def label(ranking: Json) -> str:
    layout = {name: value for name, value in ranking["options"].items() if name == "layout"}
    pairs = (f"{name}={value}" for name, value in (layout | ranking["shape"]).items())
    return " ".join([ranking["family"], *pairs])


def print_group(
    rankings: list[Json], apart: Sweep, peers: list[str], pool: Executor, copy_gbps: float
) -> None:
    apart_us = {label(each): each["results"][0]["time_us"] for each in apart.report["rankings"]}
    pending = [
        {
            peer: pool.submit(
                torch_forms.peer_us, ranking["family"], ranking["shape"] | ranking["options"], peer
            )
            for peer in peers
        }
        for ranking in rankings
    ]
    ratios: dict[tuple[str, str], list[float]] = defaultdict(list)
    for ranking, futures in zip(rankings, pending, strict=True):
        winner = ranking["results"][0]
        times_us = {peer: future.result() for peer, future in futures.items()}
        if baseline := ranking["baseline"]:
            times_us["baseline"] = baseline["time_us"]
            times_us["the faster"] = min(times_us.values())
        alone_us = apart_us[label(ranking)]
        print(f"{label(ranking)}: {winner['time_us']:.2f} us ({alone_us:.2f} apart)", end="")
        print(f", {winner['tflops']:.0f} TFLOP/s, {winner['gbps'] / copy_gbps:.0%} of copy", end="")
        if 1e3 * winner["gbps"] * winner["time_us"] >= LARGE_BYTES:
            print(" (large)", end="")
        for peer, time_us in times_us.items():
            ratios[ranking["family"], peer].append(time_us / winner["time_us"])
            ratios[ranking["family"], f"{peer}, apart"].append(time_us / alone_us)
            print(f"; {peer} {time_us:.2f} us, {time_us / winner['time_us']:.2f}x", end="")
        print()
    for (family, peer), values in ratios.items():
        mean, least = statistics.geometric_mean(values), min(values)
        print(f"== {family} against {peer}: geometric mean {mean:.3f}x, least {least:.3f}x")


def main() -> None:
    groups = yaml.safe_load((HERE / "families.yaml").read_text())
    options = parser(__doc__)
    options.add_argument("groups", nargs="*", help=f"of {', '.join(groups)}; by default all")
    options.add_argument("--keep", type=Path, help="a new folder for the stores")
    arguments = options.parse_args()
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"

    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(12, multiprocessing.get_context("fork")) as pool,
    ):
        copy_us = pool.submit(torch_forms.peer_us, "copy", {"bytes": COPIED_BYTES}, "eager")
        copy_gbps = 1e-3 * COPIED_BYTES / copy_us.result()
        print(f"copy: {copy_gbps:.0f} GB/s")
        for name in arguments.groups or groups:
            ksweep = Ksweep(arguments.ksweep, (arguments.keep or Path(folder)) / name)
            sweep = ksweep.run({"dtype": "bf16", "sweeps": groups[name]["sweeps"]})
            print(f"\n{name} on {sweep.report['rankings'][0]['device']}: {sweep.wall_s:.1f} s")
            print(f"{sweep.counts()}; {sweep.summary}")
            rankings = sweep.report["rankings"]
            apart = ksweep.run(without_overlap(rankings))
            print_group(rankings, apart, groups[name]["peers"], pool, copy_gbps)


if __name__ == "__main__":
    main()
