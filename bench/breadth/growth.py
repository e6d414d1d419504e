"""Each command on a small input, a usual one, and ten times that. Prints a table in Markdown.

The last column is what the step from usual to tenfold multiplies the CPU time by. Much over 10
means that the command grows faster than its job.
"""

import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import inputs
from inputs import family, shapes, values
from measure import KSWEEP, is_chosen, measure, scratch
from running import rankings

CK_FLAGS = "--working_path out --gpu_target gfx942 --datatype fp16 --layout rcr"
RUN = "--device cpu --out out"
INSTANCES = 100  # in each ranking of a store
STORES = tempfile.TemporaryDirectory()


@cache
def store(results: int, name: str = "a") -> str:
    folder = f"{STORES.name}/{name}{results}"
    ways = {"way": values(INSTANCES)}
    file = family(runtime_parameters=ways, shapes=shapes(results // INSTANCES))
    measure(f"run {file} --device cpu --out {folder}")
    return folder


def report(flags: str, results: int) -> str:
    return f"report {store(results)} {flags}"


def merged(count: int) -> str:
    return "report " + " ".join(store(1000, f"{i}-") for i in range(count))


def last_row(folder: str) -> str:
    command: str = rankings(KSWEEP, folder)[-1]["results"][0]["reproduce"]
    return command.removeprefix("ksweep ")


def again(words: str) -> str:
    measure(words)
    return words


def run_ways(count: int) -> str:
    return f"run {family(runtime_parameters={'way': values(count)})} {RUN}"


def run_shapes(count: int) -> str:
    return f"run {family(shapes=shapes(count))} {RUN}"


def build(count: int) -> str:
    return f"build {family(parameters={'unused': values(count)})} --target cpu"


def fill_cache(entries: int) -> str:
    for i in range(entries):
        path = Path(f"cache/ksweep/units/{i % 256:02x}/{i:038x}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("x")
    return "cache"


def database(rows: int) -> str:
    Path("db").mkdir()
    return again(f"shapes --grid {inputs.grid(rows)} --kernel-type Op --rows 0 --database db")


def listed(count: int) -> str:
    space = {"a": values(count // 10), "b": values(10)}
    return f"list {family(parameters=space, constraints=['(a + b) % 3'])} --target cpu"


def gemm_from_list(rows: int) -> str:
    campaign = {"family": "gemm", "shapes": [{"file": inputs.shape_list(rows)}]}
    return f"list {inputs.document('gemm.json', campaign)} --count --target sm_90a"


def gemm_searched(count: int) -> str:
    sizes = [{"m": 1 + i % 50, "n": 8 + i // 50, "k": 16} for i in range(count)]
    file = inputs.document("gemm.json", {"family": "gemm", "cache": "warm", "shapes": sizes})
    return f"run {file} {RUN} --budget 4"


def searched(budget: int) -> str:
    return f"run --replay {inputs.tuner_cache(10_000)} --out out --budget {budget}"


# A name, what is counted, the small and the usual count, and what makes the input and the command.
CASES: list[tuple[str, str, int, int, Callable[[int], str]]] = [
    ("list", "instances", 10, 100_000, listed),
    ("list --count", "shapes from a list", 1, 5000, gemm_from_list),
    ("list --count", "sweeps", 1, 100, lambda n: f"list {inputs.sweeps(n)} --count --target cpu"),
    ("build", "instances", 1, 30, build),
    ("run", "instances", 1, 1000, run_ways),
    ("run", "shapes", 1, 100, run_shapes),
    ("run", "sweeps", 1, 20, lambda n: f"run {inputs.sweeps(n)} {RUN}"),
    ("run --budget 4", "shapes of gemm", 1, 100, gemm_searched),
    ("run, resumed", "shapes", 1, 100, lambda n: again(run_shapes(n))),
    (
        "run --replay",
        "results",
        10,
        10_000,
        lambda n: f"run --replay {inputs.tuner_cache(n)} --out out",
    ),
    ("run --replay --budget", "tries", 10, 100, searched),
    ("report", "results", 100, 20_000, partial(report, "")),
    *(
        (f"report {flags}", "results", 100, 20_000, partial(report, flags))
        for flags in ("--format json", "--format csv", "--format html", "--format t4")
    ),
    ("report, merged", "results", 100, 20_000, lambda n: f"report {store(n)} {store(n, 'b')}"),
    ("report, merged", "stores", 2, 8, merged),
    ("status", "results", 100, 20_000, lambda n: f"status {store(n)}"),
    ("compare", "results", 100, 20_000, lambda n: f"compare {store(n)} {store(n, 'b')}"),
    ("export", "results", 100, 20_000, lambda n: f"export {store(n)}"),
    (
        "export --max-kernels",
        "results",
        100,
        20_000,
        lambda n: f"export {store(n)} --max-kernels 8",
    ),
    ("reproduce", "results", 100, 20_000, lambda n: last_row(store(n))),
    ("shapes", "rows", 1, 10_000, lambda n: f"shapes {inputs.shape_list(n)}"),
    (
        "shapes --model",
        "token counts",
        1,
        1000,
        lambda n: f"shapes --model {inputs.model()} --tokens range(1,{n + 1})",
    ),
    (
        "shapes --grid",
        "rows",
        10,
        20_000,
        lambda n: f"shapes --grid {inputs.grid(n)} --kernel-type Op --rows 0",
    ),
    ("shapes --database", "rows", 10, 10_000, database),
    ("profile", "launches", 1, 20_000, lambda n: f"profile {inputs.trace(n, n // 10 + 1)}"),
    ("profile", "rows of a CSV", 1, 10_000, lambda n: f"profile {inputs.kernel_table(n)}"),
    ("extract", "operators", 1, 20, lambda n: f"extract {inputs.trace(n, n)} --all --out out"),
    (
        "ck-gemm",
        "tile sizes",
        1,
        10_000,
        lambda n: f"ck-gemm {CK_FLAGS} --gen_all_individual --config_json {inputs.ck_config(n)}",
    ),
    ("cache", "entries", 1, 5000, fill_cache),
]

# Commands whose job has one size.
FIXED = [
    "ck-fmha --api fwd,fwd_splitkv,fwd_appendkv,bwd --list_blobs list",
    "doctor",
    "keygen key",
]


def cost_of(make: Callable[[], str]) -> tuple[str, float]:
    with scratch():
        words = make()
        cost = measure(words)
    if cost.status not in (0, 1):
        raise SystemExit(f"{words[:200]}: {cost.last_message}")
    return str(cost), cost.cpu_s


def main() -> None:
    print("| command | usual size | small | usual | tenfold | growth |\n|---|---|---|---|---|---|")
    for name, unit, small, usual, make in CASES:
        if is_chosen(name):
            costs = [cost_of(partial(make, size)) for size in (small, usual, 10 * usual)]
            cells = " | ".join(text for text, _ in costs)
            growth = costs[2][1] / max(costs[1][1], 0.01)
            command, comma, manner = name.strip().partition(",")
            print(
                f"| `{command}` | {usual:,} {unit}{comma}{manner} | {cells} | {growth:.0f}x |",
                flush=True,
            )
    for words in filter(is_chosen, FIXED):
        print(f"| `{words.split()[0]}` | | | {cost_of(partial(str, words))[0]} | | |")


if __name__ == "__main__":
    main()
