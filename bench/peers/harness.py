"""Running ksweep from a benchmark, and reading what it found."""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
Json = dict[str, Any]
Instance = dict[str, int]


@dataclass
class Sweep:
    wall_s: float
    summary: str
    report: Json

    def winner(self, ranking: int = 0) -> Json:
        winner: Json = self.report["rankings"][ranking]["results"][0]
        return winner

    def counts(self) -> str:
        return ", ".join(f"{n} {status}" for status, n in self.report["counts"].items() if n)


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument("--ksweep", default=str(HERE.parents[1] / "build" / "ksweep"))
    return result


class Ksweep:
    """Its cache starts empty, and lasts for as long as `folder`."""

    def __init__(self, program: str, folder: Path) -> None:
        self.program = program
        self.folder = folder
        self.runs = 0
        self.output, self.log = folder / "stdout", folder / "stderr"
        folder.mkdir(parents=True, exist_ok=True)

    def start(self, *arguments: str | Path) -> "subprocess.Popen[bytes]":
        environment = os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")}
        with self.output.open("w") as output, self.log.open("w") as log:
            return subprocess.Popen(
                [self.program, *arguments], env=environment, stdout=output, stderr=log
            )

    def finish(self, process: "subprocess.Popen[bytes]") -> str:
        failed = process.wait()
        if failed:
            raise SystemExit(self.log.read_text() + self.output.read_text())
        return self.output.read_text()

    def call(self, *arguments: str | Path) -> str:
        return self.finish(self.start(*arguments))

    def write(self, campaign: Json | Path) -> Path:
        if isinstance(campaign, Path):
            return campaign
        path = self.folder / "campaign.json"
        path.write_text(json.dumps(campaign))
        return path

    def instances(self, campaign: Json | Path) -> list[Instance]:
        rows = (line.split()[1:] for line in self.call("list", self.write(campaign)).splitlines())
        return [
            {name: int(value) for name, value in (pair.split("=") for pair in row)} for row in rows
        ]

    def read(self, out: Path, wall_s: float) -> Sweep:
        """What the command that has just ended left in `out`."""
        summary = self.log.read_text().splitlines()[-1].removeprefix("ksweep: ")
        return Sweep(wall_s, summary, json.loads(self.call("report", out, "--format", "json")))

    def run(self, campaign: Json | Path, watch: Callable[[], None] | None = None) -> Sweep:
        """`watch` is called again and again while it runs."""
        self.runs += 1
        out = self.folder / f"out{self.runs}"
        path = self.write(campaign)
        begun = time.monotonic()
        process = self.start("run", path, "--device", "cuda", "--out", out)
        while watch and process.poll() is None:
            watch()
        self.finish(process)
        return self.read(out, time.monotonic() - begun)
