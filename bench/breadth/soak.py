"""A long campaign with crashes and timeouts, alone and as coordinator and worker.

For each quarter of the run it prints the most that was held, and fails if descriptors, processes
or temporary files rise, or memory rises by more than the store's cache of pages.
"""

import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from inputs import SOURCE, family, shapes, values
from measure import KSWEEP, environment, measure, scratch

SHAPES = 2000
# Each instance fails on two shapes, since after three it would be skipped.
FAULTY = """
void faulty(float *y, const float *x, int n, int way)
{
    volatile int fails = n % 1000 == 100 * unit + 10 * way - 110;

    while (fails && way == 10)
        ;
    if (fails)
        __builtin_trap();
    twice(y, x, n, way);
    y[0] += way == 4;
}
"""
FLAGS = ["--out", "out", "--timeout", "0.2"]
SLACK = {"MB": 40, "descriptors": 20, "processes": 3, "temporary files": 20}


def descendants(pid: int) -> list[int]:
    children = Path(f"/proc/{pid}/task").glob("*/children")
    pids = [int(word) for file in children for word in file.read_text().split()]
    return [pid, *(each for child in pids for each in descendants(child))]


def sample(programs: list[subprocess.Popen[bytes]]) -> Counter[str]:
    held = Counter({"temporary files": sum(1 for _ in Path("tmp").rglob("*"))})
    for pid in (each for program in programs for each in descendants(program.pid)):
        held["processes"] += 1
        if Path(f"/proc/{pid}/comm").read_text().startswith("ksweep"):
            pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
            held["MB"] += pages * os.sysconf("SC_PAGE_SIZE") // 10**6
            held["descriptors"] += len(os.listdir(f"/proc/{pid}/fd"))
    return held


def stays_flat(name: str, *commands: list[str]) -> bool:
    start = time.monotonic()
    with open("log", "w") as log:
        programs = [
            subprocess.Popen([KSWEEP, *words], env=environment(), stdout=log, stderr=log)
            for words in commands
        ]
    samples = []
    while any(program.poll() is None for program in programs):
        with suppress(OSError):  # a process ended while it was read
            samples.append(sample(programs))
        time.sleep(0.2)
    totals = [line for line in Path("log").read_text().splitlines() if " rankings: " in line]
    print(f"{name}, {time.monotonic() - start:.0f} s: {' '.join(totals)}")
    is_flat = not any(program.returncode for program in programs) and not os.listdir("tmp")
    step = len(samples) // 4
    for what, slack in SLACK.items():
        peaks = [max(held[what] for held in samples[i * step : (i + 1) * step]) for i in range(4)]
        is_flat &= peaks[-1] <= peaks[0] + slack
        print(f"  {what:16}" + "".join(f"{peak:6}" for peak in peaks), flush=True)
    return is_flat


def campaign() -> str:
    return family(
        texts={"twice.c": SOURCE + FAULTY},
        entry="faulty",
        parameters={"unit": values(10)},
        runtime_parameters={"way": values(10)},
        shapes=shapes(SHAPES),
    )


def main() -> None:
    with scratch():
        alone = stays_flat("run", ["run", campaign(), "--device", "cpu", *FLAGS])
    with scratch():
        measure("keygen key")
        apart = stays_flat(
            "coordinator and worker",
            ["coordinator", campaign(), "--listen", "tcp://127.0.0.1:0", "--key", "key", *FLAGS],
            ["worker", "out", "--key", "key", "--device", "cpu"],
        )
    sys.exit(not (alone and apart))


if __name__ == "__main__":
    main()
