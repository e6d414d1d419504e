"""Running a program from a benchmark, and the CPU time that it takes."""

import json
import os
import resource
import subprocess
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def run(*command: str | Path, cache: Path | None = None) -> str:
    """Its output. If it fails, so does the benchmark, with all that it printed."""
    environment = os.environ | ({"XDG_CACHE_HOME": str(cache)} if cache else {})
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def rankings(ksweep: str, store: Path | str) -> list[Json]:
    found: list[Json] = json.loads(run(ksweep, "report", store, "--format", "json"))["rankings"]
    return found


def children_cpu_s() -> float:
    """So far, of the children that have been waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
