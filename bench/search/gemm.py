#!/usr/bin/env python3
"""How near a search of gemm comes to the exhaustive result with a tenth of its compiles.

Sweeps campaign.yaml into STORE unless that exists, and replays searches against it. Each is cut
off before the instance that would need one compile too many. Its score is the geometric mean, over
the shapes, of its best speed as a share of the exhaustive best.
"""

import argparse
import math
import statistics
import subprocess
from pathlib import Path

from replay import Json, rankings, replay

RUNTIME_PARAMETER = "split_k"


def unit(result: Json) -> str:
    return str([item for item in result["parameters"].items() if item[0] != RUNTIME_PARAMETER])


def best_us(results: list[Json]) -> float:
    return min((float(r["time_us"]) for r in results if r["status"] == "ok"), default=math.inf)


def affordable(results: list[Json], compiles: int) -> int:
    units = set()
    for count, result in enumerate(results):
        units.add(unit(result))
        if len(units) > compiles:
            return count
    return len(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--ksweep", default="build/ksweep")
    parser.add_argument("--jobs", type=int, default=16)
    parser.add_argument("--seeds", type=int, default=21)
    arguments = parser.parse_args()

    if not arguments.store.exists():
        campaign = Path(__file__).with_name("campaign.yaml")
        subprocess.run([arguments.ksweep, "run", campaign, "--out", arguments.store], check=True)
    exhaustive = rankings(arguments.ksweep, arguments.store)
    if any(ranking["state"] != "final" for ranking in exhaustive):
        raise SystemExit(f"the sweep in {arguments.store} has not finished")
    instances = exhaustive[0]["results"]
    units = len(set(map(unit, instances)))
    print(f"exhaustive: {len(instances)} instances, {units} compiles; allowed: {units // 10}")
    print("seed  instances   score  worst shape")

    scores = []
    for seed in range(1, arguments.seeds + 1):
        found = replay(arguments.ksweep, arguments.store, arguments.jobs, len(instances) // 9, seed)
        count = affordable(found[0]["results"], units // 10)
        shares = [
            best_us(whole["results"]) / best_us(part["results"][:count])
            for whole, part in zip(exhaustive, found, strict=True)
        ]
        scores.append(statistics.geometric_mean(shares))
        print(f"{seed:4} {count:10} {scores[-1]:7.2%} {min(shares):12.2%}", flush=True)
    print(f"median score {statistics.median(scores):.2%}, least {min(scores):.2%}")


if __name__ == "__main__":
    main()
