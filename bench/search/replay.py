"""Running `ksweep run --replay`, for the scripts beside this one."""

import tempfile
from pathlib import Path

from running import Json, rankings, run


def replay(ksweep: str, record: Path, jobs: int, budget: int, seed: int) -> list[Json]:
    """The rankings of one search, each with its results in the order that they were chosen."""
    with tempfile.TemporaryDirectory() as store:
        flags = [f"--out={store}", f"--jobs={jobs}", f"--budget={budget}", f"--seed={seed}"]
        run(ksweep, "run", "--replay", record, *flags)
        found = rankings(ksweep, store)
    for ranking in found:
        ranking["results"].sort(key=lambda result: result["order"])
    return found
