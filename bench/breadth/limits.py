"""Input at each limit of docs/limits.md and just past it, and input that has no end.

The first must be accepted, and the rest refused with status 2, all within the caps.
"""

import itertools
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import inputs
from inputs import document, family, text, values
from measure import is_chosen, measure, scratch

CAPS = ("timeout", "60", "prlimit", f"--as={3 << 30}", "--cpu=20")
MIB = 1 << 20


def count(file: str) -> str:
    return f"list {file} --count --target cpu"


def with_keys(**keys: Any) -> str:
    return count(family(**keys))


def names(n: int, value: object) -> dict[str, object]:
    return {f"v{i}": value for i in range(n)}


def padded(size: int) -> str:
    path = Path(family())
    return count(text("padded.json", [path.read_text().ljust(size, "\n")]))


def model_with(junk: str) -> str:
    """A model's config may hold any other keys."""
    rest = Path(inputs.model()).read_text()[1:]
    return "shapes --model " + text("junk.json", ['{"junk": ', junk, ",", rest])


def chain(depth: int) -> str:
    family("0.json")
    for i in range(depth):
        document(f"{i + 1}.json", {"extends": f"{i}.json"})
    return count(document("campaign.json", {"family": f"{depth}.json"}))


def headers(n: int, size: int) -> str:
    for i in range(n):
        text(f"{i}.h", [" " * size])
    return with_keys(files=[f"{i}.h" for i in range(n)])


def scalars(n: int) -> str:
    more = [{"name": f"v{i}", "type": "i32", "value": "way"} for i in range(n - 1)]
    return with_keys(arguments=[{"name": "y", "type": "fp32", "shape": "n", "role": "out"}, *more])


def dimensions(n: int) -> str:
    shape = names(n - 1, 1) | {"n": 1}
    return with_keys(dims=list(shape), shapes=[shape])


def baselines(n: int, variants: int) -> str:
    each = {"source": "twice.c", "entry": "twice", "runtime_parameters": {"v": values(variants)}}
    return with_keys(baselines=[each | {"name": f"b{i}"} for i in range(n)])


def shapes_of(*parts: str) -> str:
    return "shapes " + text("list.csv", parts)


def grid(rows: int, **keys: Any) -> str:
    return f"shapes --grid {inputs.grid(rows, **keys)} --kernel-type Op"


def bomb(start: str, piece: str, mebibytes: int) -> str:
    """Members of a gzip file follow one another, so one is packed and repeated."""
    first = Path(text("bomb.gz", [start])).read_bytes()
    member = Path(text("bomb.gz", [piece * (MIB // len(piece))])).read_bytes()
    with open("bomb.gz", "wb") as file:
        file.writelines([first, *itertools.repeat(member, mebibytes)])
    return "bomb.gz"


def fifo(name: str) -> str:
    Path(name).parent.mkdir(exist_ok=True)
    os.mkfifo(name)
    return name


def replay(file: str) -> str:
    return f"run --replay {file} --out out --budget 1"


def long_record(times: int) -> str:
    start = '{"tune_params_keys": ["a"], "cache": {"1": {"a": 1, "time": 1, "times": ['
    return text("cache.json", [start, "1," * times, "1]}}}"])


def doubling(first: str, step: str) -> dict[str, str]:
    return {"v0": first} | {f"v{i + 1}": step.format(f"v{i}") for i in range(60)}


def pruned_late(condition: str) -> str:
    bits = names(40, [0, 1])
    return family(parameters=bits, constraints=[f"{' + '.join(bits)} {condition}"])


LIMITS: list[tuple[str, int, Callable[[int], str]]] = [
    ("bytes in a document", 16 * MIB, padded),
    ("levels in a document", 64, lambda n: model_with("[" * n + "]" * n)),
    ("values in a document", 2_000_000, lambda n: model_with(str([0] * (n - 13)))),
    ("sweeps", 1000, lambda n: count(inputs.sweeps(n))),
    ("shapes", 100_000, lambda n: with_keys(shapes=inputs.shapes(n))),
    ("families extended", 16, chain),
    ("sources", 10_000, lambda n: headers(n - 1, 1)),
    ("bytes in a source", 16 * MIB, lambda n: headers(1, n)),
    ("MiB of sources", 32, lambda n: headers(n, MIB - 10)),
    ("parameters", 64, lambda n: with_keys(parameters=names(n - 1, 1))),
    ("values of a parameter", 100_000, lambda n: with_keys(parameters={"v": [*range(n)]})),
    ("dimensions", 32, dimensions),
    ("names in let", 1000, lambda n: with_keys(let=names(n, "n + 1"))),
    ("arguments", 64, scalars),
    ("baselines", 8, lambda n: baselines(n, 1)),
    ("variants of a baseline", 64, lambda n: baselines(1, n)),
    ("levels of an expression", 400, lambda n: with_keys(flops="not " * (n - 1) + "n")),
    ("items of an expression", 999_999, lambda n: with_keys(flops=f"len(range({n}))")),
    ("shapes in a list", 100_000, lambda n: f"shapes {inputs.shape_list(n)}"),
    ("bytes in a line", MIB, lambda n: shapes_of("M,N,K,note\n", "1,1,1,".ljust(n, "x"))),
    ("lines above a header", 1000, lambda n: shapes_of("title\n" * n, "M,N,K\n1,1,1")),
    ("a model's size", MIB, lambda n: f"shapes --model {inputs.model(vocab_size=n)}"),
    ("tens of rows in a grid", 200_000, lambda n: grid(10 * n)),
    ("millions of values in a record", 25, lambda n: replay(long_record(n * 10**6 - 100))),
    (
        "values of a record's parameter",
        100_000,
        lambda n: replay(inputs.tuner_cache(n, per_parameter=MIB)),
    ),
]

READERS = {
    "a campaign": count,
    "a source": lambda file: with_keys(source=file, texts={}),
    "a list": "shapes {}".format,
    "a model": "shapes --model {}".format,
    "a profile": "profile {}".format,
    "a record": replay,
}

ENDLESS: dict[str, Callable[[], str]] = {
    "a circle of families": lambda: count(family(extends="family.json")),
    "aliases that double": lambda: model_with(
        "[&a0 [0], " + ", ".join(f"&a{i + 1} [*a{i}, *a{i}]" for i in range(40)) + "]"
    ),
    "names that double": lambda: with_keys(let=doubling("n", "{0} + {0}"), flops="v60"),
    "strings that double": lambda: with_keys(let=doubling("'x'", "{0} + {0}"), macros={"m": "v60"}),
    "a million brackets": lambda: with_keys(flops="(" * MIB),
    "shapes that multiply": lambda: with_keys(
        dims=["n", *names(9, 0)], shapes=[{"n": 1} | names(9, [*range(100)])]
    ),
    "2^63 combinations": lambda: with_keys(parameters=names(63, [0, 1])),
    "a run of 2^40 instances": lambda: f"run {family(parameters=names(40, [0, 1]))} --device cpu",
    "a count of 2^40 instances": lambda: count(pruned_late("!= 20")),
    "a run of 2^40 that are all ruled out": lambda: f"run {pruned_late('< 0')} --device cpu",
    "a run of the few among 2^40": lambda: f"run {pruned_late('< 3')} --device cpu",
    "a build of 2^40 instances": lambda: f"build {pruned_late('!= 20')} --target cpu",
    "a grid of 10^12 points": lambda: grid(10, iterators=dict.fromkeys("MK", "range(1, 999999)")),
    "a cell that never ends": lambda: shapes_of('M,N,K\n"', "x\n" * 4 * MIB),
    "a record of zeros, gzipped": lambda: replay(bomb("[", "0,", 4000)),
    "a record of spaces, gzipped": lambda: replay(bomb("[", " ", 4000)),
    "a record of brackets, gzipped": lambda: replay(bomb("", "[", 4000)),
    "a trace of brackets, gzipped": lambda: "profile " + bomb('{"a": ', "[", 4000),
    "a trace of one string, gzipped": lambda: "profile " + bomb('{"a": "', "x", 4000),
    "a store that is a FIFO": lambda: f"report {Path(fifo('store/ksweep.db')).parent}",
    "a run into a FIFO": lambda: f"run {family()} --out {Path(fifo('out/ksweep.db')).parent}",
    "a source that is a FIFO": lambda: with_keys(source=fifo("pipe.c")),
    "a family that is a FIFO": lambda: with_keys(extends=fifo("pipe.json")),
    **{
        f"{file} as {what}": partial(read, file)
        for what, read in READERS.items()
        for file in ("/dev/zero", "/dev/urandom", "/tmp")
    },
}


def holds(name: str, make: Callable[[], str], status: int) -> bool:
    with scratch():
        cost = measure(make(), CAPS)
    verdict = "ok    " if cost.status == status else f"FAILED with {cost.status}"
    print(f"{verdict} {name:44} {cost!s:>16}  {cost.last_message[:140]}", flush=True)
    return cost.status == status


def main() -> None:
    trials = [
        (f"{limit + past:,} {name}", partial(make, limit + past), 2 * past)
        for name, limit, make in LIMITS
        for past in (0, 1)
    ] + [(name, make, 2) for name, make in ENDLESS.items()]
    verdicts = [holds(*trial) for trial in trials if is_chosen(trial[0])]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
