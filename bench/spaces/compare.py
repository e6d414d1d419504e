"""Time `ksweep list` and Kernel Tuner on the same T1 spaces, and see that their counts agree.

Times are CPU seconds, the least of several runs, so that a busy machine spoils neither side.
ksweep's cover reading the file and counting, less the start of a process that reads none.
Kernel Tuner's cover building its Searchspace, which also holds every configuration in memory.
"""

import argparse
import json
import sys
import time
import warnings
from pathlib import Path

from kernel_tuner.searchspace import Searchspace
from running import children_cpu_s, run

MAX_THREADS = 1024


def least_cpu_s(command: list[str], repeats: int) -> tuple[float, str]:
    times = []
    for _ in range(repeats):
        before = children_cpu_s()
        output = run(*command)
        times.append(children_cpu_s() - before)
    return min(times), output


def kernel_tuner(path: Path, repeats: int) -> tuple[float, int]:
    space = json.loads(path.read_text())["ConfigurationSpace"]
    # As Kernel Tuner's own reader does, this runs the file's Python.
    parameters = {each["Name"]: list(eval(each["Values"])) for each in space["TuningParameters"]}
    conditions = [each["Expression"] for each in space.get("Conditions", [])]
    times = []
    for _ in range(repeats):
        before = time.process_time()
        size = Searchspace(parameters, list(conditions), MAX_THREADS).size
        times.append(time.process_time() - before)
    return min(times), size


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ksweep")
    parser.add_argument("files", nargs="+", type=Path, metavar="T1_FILE")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    # Kernel Tuner draws these while it takes conditions apart.
    warnings.simplefilter("ignore", SyntaxWarning)
    start_s, _ = least_cpu_s([arguments.ksweep, "--version"], arguments.repeats)
    ours_s = theirs_s = 0.0
    agree = True
    print(f"{'space':<24}{'instances':>10}{'ksweep ms':>12}{'Kernel Tuner ms':>18}")
    for path in arguments.files:
        command = [arguments.ksweep, "list", "--count", str(path)]
        our_s, count = least_cpu_s(command, arguments.repeats)
        their_s, their_count = kernel_tuner(path, arguments.repeats)
        our_s = max(our_s - start_s, 0)
        ours_s += our_s
        theirs_s += their_s
        agree &= int(count) == their_count
        remark = "" if int(count) == their_count else f"  Kernel Tuner counts {their_count}"
        print(f"{path.stem:<24}{int(count):>10}{1e3 * our_s:>12.1f}{1e3 * their_s:>18.1f}{remark}")
    print(f"{'all':<34}{1e3 * ours_s:>12.1f}{1e3 * theirs_s:>18.1f}")
    with_start_s = ours_s + start_s * len(arguments.files)
    print(
        f"Kernel Tuner takes {theirs_s / max(ours_s, 1e-6):.0f} times as long, or "
        f"{theirs_s / with_start_s:.0f} counting the {1e3 * start_s:.1f} ms that ksweep takes to "
        "start each time."
    )
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
