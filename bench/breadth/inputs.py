"""Input files of any size. Each is written in the current folder, and its name is returned."""

import gzip
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from measure import ROOT

SOURCE = """
void twice(float *y, const float *x, int n, int way)
{
    for (int i = 0; i < n; i++)
        y[i] = 2 * x[i];
}
"""


def text(name: str, parts: Iterable[str]) -> str:
    with gzip.open(name, "wt", 1) if name.endswith(".gz") else open(name, "w") as file:
        file.writelines(parts)
    return name


def document(name: str, content: object) -> str:
    return text(name, [json.dumps(content)])


def shapes(count: int) -> list[dict[str, int]]:
    return [{"n": 16 + i} for i in range(count)]


def values(count: int) -> dict[str, int]:
    return {"min": 1, "max": count}


def family(file: str = "family.json", **keys: Any) -> str:
    """A CPU kernel that takes next to no time, so that the cost is all ksweep's."""
    usual = {
        "name": "twice",
        "texts": {"twice.c": SOURCE},
        "source": "twice.c",
        "entry": "twice",
        "reference": "twice",
        "runtime_parameters": {"way": 0},
        "arguments": [
            {"name": "y", "type": "fp32", "shape": ["n"], "role": "out"},
            {"name": "x", "type": "fp32", "shape": ["n"]},
            {"name": "n", "type": "i32", "value": "n"},
            {"name": "way", "type": "i32", "value": "way"},
        ],
        "cache": "warm",
        "shapes": shapes(1),
    }
    return document(file, usual | keys)


def sweeps(count: int) -> str:
    each = [{"constraints": [f"way < {i + 1}"]} for i in range(count)]
    return document("campaign.json", {"family": family(), "sweeps": each})


def shape_list(rows: int) -> str:
    return text("list.csv", ["M,N,K\n", *(f"{i + 1},4096,512\n" for i in range(rows))])


def kernel_table(names: int) -> str:
    rows = (f"gemm_kernel_{i},3,{1000 + i}\n" for i in range(names))
    return text("stats.csv", ["Name,Calls,TotalDurationNs\n", *rows])


def trace(launches: int, distinct: int) -> str:
    def events(i: int) -> str:
        common = {"ph": "X", "pid": 1, "tid": 1, "ts": 50 * i, "dur": 12}
        ids = {"External id": i + 1, "correlation": i + 1}
        dims = [[1 + i % distinct, 64], [64, 64]]
        operands = {"Input type": ["c10::BFloat16"] * 2, "Input Dims": dims}
        made = [
            common | {"cat": "cpu_op", "name": "aten::mm", "args": ids | operands},
            common | {"cat": "cuda_runtime", "name": "cudaLaunchKernel", "args": ids},
            common | {"cat": "kernel", "name": "nvjet", "args": ids},
        ]
        return json.dumps(made)[1:-1] + ",\n"

    return text("trace.json", ['{"traceEvents": [', *map(events, range(launches)), "{}]}"])


def tuner_cache(results: int, per_parameter: int = 10) -> str:
    def entry(i: int) -> dict[str, Any]:
        digits = {name: i // per_parameter**p % per_parameter for p, name in enumerate("abcdef")}
        return digits | {"time": 1 + i * 7919 % 1000, "times": [1.5] * 7}

    entries = {str(i): entry(i) for i in range(results)}
    return document("cache.json", {"tune_params_keys": list("abcdef"), "cache": entries})


def grid(rows: int, **keys: Any) -> str:
    iterators = {"M": f"range(1, {rows // 10 + 1})", "K": "range(1, 11)"}
    pattern = {"iterators": iterators, "inputs": ["(M, K)"], "outputs": ["(M, K)"]} | keys
    return document("grid.json", {"patterns": {"p": pattern}, "assignments": {"Op": "p"}})


def model(**keys: int) -> str:
    sizes = {"hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32}
    return document("config.json", sizes | {"num_attention_heads": 32, "vocab_size": 1000} | keys)


def ck_config(tiles: int) -> str:
    config = json.loads(Path(ROOT, "examples/ck-gemm.json").read_text())
    config["tile_config"]["tile_m"] = {"min": 64, "max": 64 * tiles, "step": 64}
    return document("ck.json", config)
