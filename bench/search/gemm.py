#!/usr/bin/env python3
"""How near a search of gemm comes to the exhaustive result with a tenth of its compiles.

Sweeps campaign.yaml into STORE unless that exists, and replays searches against it. Each is cut
off before the instance that would need one compile too many. Its score is the geometric mean, over
the shapes, of its best speed as a share of the exhaustive best. The ceiling is the score of the
best compiles that a greedy choice with exchanges finds, when it knows every time.
"""

import argparse
import math
import statistics
import subprocess
from collections import deque
from collections.abc import Iterable
from pathlib import Path

from running import Json, rankings

from replay import replay

RUNTIME_PARAMETER = "split_k"
RULED_OUT = ("the shape fails the constraint", "not tried, as it is off the shortlist")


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


def unit_shares(exhaustive: list[Json]) -> dict[str, list[float]]:
    """For each unit that was compiled, its best share of each shape's best speed."""
    shares: dict[str, list[float]] = {}
    for place, ranking in enumerate(exhaustive):
        fastest_us = best_us(ranking["results"])
        for result in ranking["results"]:
            if not (result.get("cause") or "").startswith(RULED_OUT):
                row = shares.setdefault(unit(result), [0.0] * len(exhaustive))
                row[place] = max(row[place], fastest_us / best_us([result]))
    return shares


def score(shares: Iterable[float]) -> float:
    return statistics.geometric_mean(max(share, 1e-9) for share in shares)


def ceiling(rows: list[list[float]], compiles: int) -> float:
    nothing = [0.0] * len(rows[0])
    chosen: deque[list[float]] = deque([nothing] * compiles)
    for _ in range(4 * compiles):
        chosen.popleft()
        others = [max(column) for column in zip(nothing, *chosen, strict=True)]
        chosen.append(max((score(map(max, others, row)), row) for row in rows)[1])
    return score(max(column) for column in zip(*chosen, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--ksweep", default="build/ksweep")
    parser.add_argument("--compiles", type=int, help="allowed (default: a tenth)")
    parser.add_argument("--seeds", type=int, default=21)
    arguments = parser.parse_args()

    if not arguments.store.exists():
        campaign = Path(__file__).with_name("campaign.yaml")
        subprocess.run([arguments.ksweep, "run", campaign, "--out", arguments.store], check=True)
    exhaustive = rankings(arguments.ksweep, arguments.store)
    if any(ranking["state"] != "final" for ranking in exhaustive):
        raise SystemExit(f"the sweep in {arguments.store} has not finished")
    rows = list(unit_shares(exhaustive).values())
    compiles = arguments.compiles or len(rows) // 10
    # As many at a time as a real run with that budget has on 16 cores.
    jobs = min(max(4, compiles // 4), 18)
    print(f"exhaustive: {len(rows)} compiles; allowed: {compiles}, {jobs} at a time")
    print(f"ceiling {ceiling(rows, compiles):.2%}")
    print("seed  instances   score  worst shape")

    scores = []
    for seed in range(1, arguments.seeds + 1):
        found = replay(arguments.ksweep, arguments.store, jobs, 6 * compiles, seed)
        count = affordable(found[0]["results"], compiles)
        shares = [
            best_us(whole["results"]) / best_us(part["results"][:count])
            for whole, part in zip(exhaustive, found, strict=True)
        ]
        scores.append(score(shares))
        print(f"{seed:4} {count:10} {scores[-1]:7.2%} {min(shares):12.2%}", flush=True)
    print(f"median score {statistics.median(scores):.2%}, least {min(scores):.2%}")


if __name__ == "__main__":
    main()
