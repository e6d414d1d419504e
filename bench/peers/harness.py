"""Running ksweep from a benchmark, and reading what it found."""

import argparse
import json
import os
import subprocess
import time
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
        folder.mkdir(exist_ok=True)

    def call(self, *arguments: str | Path) -> "subprocess.CompletedProcess[str]":
        environment = os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")}
        done = subprocess.run(
            [self.program, *arguments], env=environment, capture_output=True, text=True
        )
        if done.returncode:
            raise SystemExit(done.stderr + done.stdout)
        return done

    def write(self, campaign: Json | Path) -> Path:
        if isinstance(campaign, Path):
            return campaign
        path = self.folder / "campaign.json"
        path.write_text(json.dumps(campaign))
        return path

    def instances(self, campaign: Json | Path) -> list[Instance]:
        rows = (
            line.split()[1:] for line in self.call("list", self.write(campaign)).stdout.splitlines()
        )
        return [
            {name: int(value) for name, value in (pair.split("=") for pair in row)} for row in rows
        ]

    def run(self, campaign: Json | Path) -> Sweep:
        self.runs += 1
        out = self.folder / f"out{self.runs}"
        path = self.write(campaign)
        begun = time.monotonic()
        log = self.call("run", path, "--device", "cuda", "--out", out).stderr
        wall_s = time.monotonic() - begun
        report = json.loads(self.call("report", out, "--format", "json").stdout)
        return Sweep(wall_s, log.splitlines()[-1].removeprefix("ksweep: "), report)
