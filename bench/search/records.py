#!/usr/bin/env python3
"""Count the distinct instances tried until one has 95% of the best speed, on Kernel Tuner caches.

For each record it prints the median over the seeds, for ksweep and for a strategy of Kernel Tuner,
and then the geometric mean over the records. Kernel Tuner has its default options, chooses one
instance at a time, and is started again whenever its strategy stops early.
"""

import argparse
import gzip
import json
import random
import statistics
import tempfile
import warnings
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy
from kernel_tuner.interface import strategy_map
from kernel_tuner.util import TuningBudget
from running import Json

from replay import replay

SHARE = 0.95
CAP = 1000


def time_ms(entry: Json) -> float:
    time = entry.get("time")
    return time if isinstance(time, int | float) and "__error__" not in entry else float("inf")


def ksweep_trials(ksweep: str, record: Path, enough_ms: float, jobs: int, seed: int) -> int:
    # A replay's first choices do not depend on its budget, so a short one usually tells.
    for budget in (200, CAP):
        for result in replay(ksweep, record, jobs, budget, seed)[0]["results"]:
            if result["status"] == "ok" and result["time_us"] <= 1000 * enough_ms:
                return int(result["order"])
    return CAP


class Reached(Exception):
    pass


class Counter:
    """A strategy for Kernel Tuner that runs one of its own for each seed, on one search space."""

    def __init__(self, strategy: str, enough_ms: float, seeds: range) -> None:
        self.strategy = strategy_map[strategy]
        self.enough_ms = enough_ms
        self.seeds = seeds
        self.tried: set[tuple[Any, ...]] = set()
        self.counts: list[int] = []

    def tune(self, space: Any, runner: Any, options: Any) -> list[Json]:
        look_up = runner.run

        def run(configurations: list[Any], options: Any) -> list[Json]:
            results: list[Json] = look_up(configurations, options)
            for configuration, result in zip(configurations, results, strict=True):
                if result is not None and space.is_param_config_valid(tuple(configuration)):
                    self.tried.add(tuple(configuration))
                    if time_ms(result) <= self.enough_ms or len(self.tried) == CAP:
                        raise Reached
            return results

        runner.run = run
        for seed in self.seeds:
            random.seed(seed)
            numpy.random.seed(seed)
            self.tried.clear()
            try:
                while True:
                    runner.visited_results.clear()
                    options["budget"] = TuningBudget(None, space.size)
                    self.strategy.tune(space, runner, options)
            except Reached:
                self.counts.append(len(self.tried))
        return []


def kernel_tuner_trials(cache: Json, counter: Counter) -> list[int]:
    names = cache["tune_params_keys"]
    recorded = {tuple(entry[name] for name in names) for entry in cache["cache"].values()}

    def is_recorded(values: Json) -> bool:
        return tuple(values[name] for name in names) in recorded

    with tempfile.NamedTemporaryFile("w", suffix=".json") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        json.dump(cache, file)
        file.flush()
        kernel_tuner.tune_kernel(
            cache["kernel_name"],
            f"__global__ void {cache['kernel_name']}() {{}}",
            cache["problem_size"],
            [],
            {name: cache["tune_params"][name] for name in names},
            restrictions=is_recorded,
            strategy=counter,
            cache=file.name,
            simulation_mode=True,
            quiet=True,
        )
    return counter.counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", nargs="+", type=Path)
    parser.add_argument("--ksweep", default="build/ksweep")
    parser.add_argument("--jobs", type=int, default=4)
    parser.add_argument("--seeds", type=int, default=21)
    parser.add_argument("--strategy", default="adaptive_tabu_greywolf", choices=strategy_map)
    arguments = parser.parse_args()
    seeds = range(1, arguments.seeds + 1)
    ours, theirs = [], []

    print(f"{'record':40} {'ksweep':>8} {arguments.strategy:>24}")
    for record in arguments.records:
        data = record.read_bytes()
        cache = json.loads(gzip.decompress(data) if record.suffix == ".gz" else data)
        enough_ms = min(map(time_ms, cache["cache"].values())) / SHARE
        ours.append(
            statistics.median(
                ksweep_trials(arguments.ksweep, record, enough_ms, arguments.jobs, seed)
                for seed in seeds
            )
        )
        counter = Counter(arguments.strategy, enough_ms, seeds)
        theirs.append(statistics.median(kernel_tuner_trials(cache, counter)))
        print(f"{record.name:40} {ours[-1]:8g} {theirs[-1]:24g}", flush=True)
    mean = statistics.geometric_mean
    print(f"{'geometric mean':40} {mean(ours):8.1f} {mean(theirs):24.1f}")


if __name__ == "__main__":
    main()
