#!/usr/bin/env python3
"""Whether sweeps of gemm from a cold cache agree, and keep the cores busy, on an NVIDIA GPU.

Prints each sweep's wall time and how busy the cores were while it compiled, and how far apart the
winners are, as reported and timed side by side. With --cluster, a build-only worker also feeds a
GPU worker over TCP.
"""

import os
import re
import tempfile
import time
from pathlib import Path

from harness import Json, Ksweep, Sweep, parser

CAMPAIGN: Json = {
    "family": "gemm",
    "shapes": [
        {"m": 4096, "n": 4096, "k": 4096},
        {"m": 2048, "n": 8192, "k": 4096},
        {"m": 16, "n": 4096, "k": 4096},
    ],
}


def idle_core_seconds() -> float:
    fields = Path("/proc/stat").read_text().split(maxsplit=6)
    return (int(fields[4]) + int(fields[5])) / os.sysconf("SC_CLK_TCK")


def run_watched(ksweep: Ksweep) -> Sweep:
    idle: list[tuple[float, float]] = []

    def watch() -> None:
        # From the moment that the device is known, and so what to compile for.
        if idle or " instance" in ksweep.log.read_text():
            idle.append((time.monotonic(), idle_core_seconds()))
        time.sleep(0.02)

    sweep = ksweep.run(CAMPAIGN, watch)
    found = re.search(r"\d+ compiled \(\S+ CPU-s in (\S+) s\)", sweep.summary)
    assert found
    end = next((at for at in idle if at[0] >= idle[0][0] + float(found[1])), idle[-1])
    idle_share = (end[1] - idle[0][1]) / (end[0] - idle[0][0]) / (os.cpu_count() or 1)
    print(f"{sweep.wall_s:.1f} s; {sweep.counts()}; {found[0]}; cores {1 - idle_share:.1%} busy")
    return sweep


def run_as_cluster(program: str, folder: Path) -> Sweep:
    lead, builder, gpu = (Ksweep(program, folder / name) for name in ["lead", "builder", "gpu"])
    out, key = folder / "out", ("--key", str(folder / "key"))
    lead.call("keygen", key[1])
    begun = time.monotonic()
    listen = ("--listen", "tcp://127.0.0.1:0")
    for node, process in [
        (lead, lead.start("coordinator", lead.write(CAMPAIGN), *listen, *key, "--out", out)),
        (builder, builder.start("worker", out, *key, "--device", "none")),
        (gpu, gpu.start("worker", out, *key, "--device", "cuda", "--jobs", "0")),
    ]:
        node.finish(process)
    sweep = lead.read(out, time.monotonic() - begun)
    print(f"{sweep.wall_s:.1f} s over TCP; {sweep.counts()}")
    return sweep


def only_winners(sweeps: list[Sweep]) -> Json:
    winners = {
        " and ".join(f"{name} == {value!r}" for name, value in row["parameters"].items())
        for sweep in sweeps
        for row in (ranking["results"][0] for ranking in sweep.report["rankings"])
    }
    return CAMPAIGN | {"constraints": [" or ".join(f"({winner})" for winner in sorted(winners))]}


def spread(times: list[float]) -> str:
    return f"{max(times) / min(times) - 1:.2%}"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--repeats", type=int, default=5)
    options.add_argument("--cluster", action="store_true")
    arguments = options.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        runs = [Ksweep(arguments.ksweep, folder / str(n)) for n in range(arguments.repeats)]
        sweeps = [run_watched(ksweep) for ksweep in runs]
        if arguments.cluster:
            sweeps.append(run_as_cluster(arguments.ksweep, folder / "cluster"))
        together = runs[0].run(only_winners(sweeps))

    for number, ranking in enumerate(together.report["rankings"]):
        winners = [sweep.winner(number) for sweep in sweeps]
        timed = {row["name"]: row["time_us"] for row in ranking["results"]}
        print(
            f"{ranking['device']}, {ranking['shape']}: {len({w['name'] for w in winners})} winners,"
            f" within {spread([w['time_us'] for w in winners])} as reported"
            f" and {spread([timed[w['name']] for w in winners])} side by side"
        )


if __name__ == "__main__":
    main()
