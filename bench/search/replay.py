"""Running `ksweep run --replay`, for the scripts beside this one."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def rankings(ksweep: str, store: Path | str) -> list[Json]:
    command = [ksweep, "report", str(store), "--format", "json"]
    found: list[Json] = json.loads(subprocess.check_output(command))["rankings"]
    return found


def replay(ksweep: str, record: Path, jobs: int, budget: int, seed: int) -> list[Json]:
    """The rankings of one search, each with its results in the order that they were chosen."""
    with tempfile.TemporaryDirectory() as store:
        flags = [f"--out={store}", f"--jobs={jobs}", f"--budget={budget}", f"--seed={seed}"]
        run = subprocess.run(
            [ksweep, "run", "--replay", record, *flags], capture_output=True, text=True
        )
        if run.returncode:
            raise SystemExit(run.stderr)
        found = rankings(ksweep, store)
    for ranking in found:
        ranking["results"].sort(key=lambda result: result["order"])
    return found
