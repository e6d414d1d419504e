#!/usr/bin/env python3
"""Sweep gemm from a cold cache several times on an NVIDIA GPU, beside cuBLAS.

Prints each sweep's wall time and how busy the cores were while it compiled; each shape's winner
against cuBLAS; and how far apart the repeats' winners are, as reported and timed side by side.
With --cluster, a build-only worker also feeds a GPU worker over TCP.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
Json = dict[str, Any]


@dataclass
class Sweep:
    report: Json
    wall_s: float
    summary: str = ""
    busy: float = 0.0

    def winner(self, shape: int) -> Json:
        winner: Json = self.report["rankings"][shape]["results"][0]
        return winner


def idle_core_seconds() -> float:
    fields = Path("/proc/stat").read_text().split(maxsplit=6)
    return (int(fields[4]) + int(fields[5])) / os.sysconf("SC_CLK_TCK")


class Bench:
    def __init__(self, ksweep: str, folder: Path) -> None:
        self.ksweep = ksweep
        self.folder = folder

    def start(self, name: str, *arguments: str | Path) -> "subprocess.Popen[bytes]":
        """Start ksweep with an empty cache of its own."""
        environment = os.environ | {"XDG_CACHE_HOME": str(self.folder / f"{name}.cache")}
        with (self.folder / f"{name}.log").open("w") as log:
            return subprocess.Popen(
                [self.ksweep, *arguments], env=environment, stdout=log, stderr=log
            )

    def finish(self, name: str, process: "subprocess.Popen[bytes]") -> str:
        status = process.wait()
        log = (self.folder / f"{name}.log").read_text()
        if status:
            raise SystemExit(f"{name} failed:\n{log}")
        return log

    def report(self, name: str) -> Json:
        command = [self.ksweep, "report", str(self.folder / name), "--format", "json"]
        report: Json = json.loads(subprocess.check_output(command))
        return report

    def run(self, name: str, campaign: Path) -> Sweep:
        begun = time.monotonic()
        process = self.start(name, "run", campaign, "--device", "cuda", "--out", self.folder / name)
        idle: list[tuple[float, float]] = []
        while process.poll() is None:
            # From the moment that the device is known, and so what to compile for.
            if idle or " instance" in (self.folder / f"{name}.log").read_text():
                idle.append((time.monotonic(), idle_core_seconds()))
            time.sleep(0.02)
        wall_s = time.monotonic() - begun
        found = re.search(r"\d+ compiled \(\S+ CPU-s in (\S+) s\)", self.finish(name, process))
        assert found
        end = next((at for at in idle if at[0] >= idle[0][0] + float(found[1])), idle[-1])
        idle_share = (end[1] - idle[0][1]) / (end[0] - idle[0][0]) / (os.cpu_count() or 1)
        return Sweep(self.report(name), wall_s, found[0], 1 - idle_share)

    def run_as_cluster(self, campaign: Path) -> Sweep:
        out = self.folder / "cluster"
        key = ("--key", str(self.folder / "key"))
        subprocess.run([self.ksweep, "keygen", key[1]], check=True)
        begun = time.monotonic()
        listen = ("--listen", "tcp://127.0.0.1:0")
        processes = {
            "cluster": self.start("cluster", "coordinator", campaign, *listen, *key, "--out", out),
            "builder": self.start("builder", "worker", out, *key, "--device", "none"),
            "gpu": self.start("gpu", "worker", out, *key, "--device", "cuda", "--jobs", "0"),
        }
        for name, process in processes.items():
            self.finish(name, process)
        return Sweep(self.report("cluster"), time.monotonic() - begun)

    def side_by_side(self, sweeps: list[Sweep]) -> Sweep:
        """Sweep only the instances that won."""
        winners = {
            " and ".join(f"{name} == {value}" for name, value in row["parameters"].items())
            for sweep in sweeps
            for row in (ranking["results"][0] for ranking in sweep.report["rankings"])
        }
        campaign = self.folder / "winners.yaml"
        constraint = json.dumps(" or ".join(f"({winner})" for winner in sorted(winners)))
        campaign.write_text(f"{(HERE / 'campaign.yaml').read_text()}constraints: [{constraint}]\n")
        return self.run("winners", campaign)


def spread(times: list[float]) -> str:
    return f"{100 * (max(times) / min(times) - 1):.2f}%"


def print_shape(shape: int, sweeps: list[Sweep], peer: Sweep, together: Sweep) -> None:
    winners = [sweep.winner(shape) for sweep in sweeps]
    reported = [winner["time_us"] for winner in winners]
    timed = {row["name"]: row["time_us"] for row in together.report["rankings"][shape]["results"]}
    peer_us = peer.winner(shape)["time_us"]
    print(f"\n{peer.report['rankings'][shape]['shape']}: cuBLAS {peer_us:.2f} us")
    for winner in winners:
        print(
            f"  {winner['time_us']:8.2f} us  {peer_us / winner['time_us']:.3f}x  {winner['name']}"
        )
    print(f"  median {peer_us / statistics.median(reported):.3f}x cuBLAS; winners within", end=" ")
    print(spread(reported), "as reported,", spread([timed[w["name"]] for w in winners]), "together")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ksweep", default=str(HERE.parents[1] / "build" / "ksweep"))
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--cluster", action="store_true")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.ksweep, Path(folder))
        peer = bench.run("cublas", HERE / "cublas.yaml")
        print(f"{peer.report['rankings'][0]['device']}, {os.cpu_count()} cores")
        sweeps = []
        for repeat in range(arguments.repeats):
            sweep = bench.run(f"gemm{repeat}", HERE / "campaign.yaml")
            counts = {status: count for status, count in sweep.report["counts"].items() if count}
            print(f"{sweep.wall_s:.1f} s; {counts}; {sweep.summary}; cores {sweep.busy:.1%} busy")
            sweeps.append(sweep)
        cluster = [bench.run_as_cluster(HERE / "campaign.yaml")] if arguments.cluster else []
        together = bench.side_by_side(sweeps + cluster)
        for shape in range(len(peer.report["rankings"])):
            print_shape(shape, sweeps, peer, together)
            for sweep in cluster:
                winner = sweep.winner(shape)
                print(f"  {winner['time_us']:8.2f} us  over TCP {winner['name']}")
        for sweep in cluster:
            print(f"\nover TCP: {sweep.wall_s:.1f} s; {sweep.report['counts']['ok']} ok")


if __name__ == "__main__":
    main()
