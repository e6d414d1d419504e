#!/usr/bin/env python3
"""Exported libraries on an NVIDIA GPU: their results, and their times beside the reported ones.

Sweeps the families of sweeps.yaml, exports them as one library, and calls that from PyTorch, both
directly and from a graph. gemm is also called from C. Needs torch, PyYAML, nvcc, and bench/peers on
PYTHONPATH.
"""

import ctypes
import inspect
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import torch
import torch_forms
import yaml
from harness import Json, Ksweep, parser
from torch_timer import MOST_CALLS, SAMPLE_US, SAMPLES, Inputs, Turn, median_us

HERE = Path(__file__).resolve().parent
TOLERANCE = 0.02  # of an element, and as much of its row's root mean square


class Workspace(ctypes.Structure):
    _fields_ = [
        ("memory", ctypes.c_void_p),
        ("bytes", ctypes.c_size_t),
        ("dedicated", ctypes.c_int),
        ("state", ctypes.c_uint64),
    ]


class Call:
    """One of the library's functions on one shape."""

    def __init__(self, library: ctypes.CDLL, name: str, shape: Json) -> None:
        library.tuned_error.restype = ctypes.c_char_p
        self.library, self.name = library, name
        self.dims = [ctypes.c_int64(size) for size in shape.values()]
        size = ctypes.c_size_t()
        self.insist(library[f"{name}_query"](*self.dims, ctypes.byref(size), None))
        self.memory = torch.full((size.value,), 255, dtype=torch.uint8, device="cuda")
        self.workspace = Workspace(self.memory.data_ptr(), size.value, dedicated=1)

    def insist(self, status: int) -> None:
        if status:
            raise RuntimeError(self.library.tuned_error().decode())

    def __call__(self, tensors: Inputs) -> None:
        buffers = [ctypes.c_void_p(tensor.data_ptr()) for tensor in tensors]
        stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
        function = self.library[self.name]
        self.insist(function(*buffers, *self.dims, ctypes.byref(self.workspace), stream))


def check(call: Call, table: Json, shape: Json) -> Inputs:
    """First from a graph, so that a kernel is loaded during a capture. Returns the operands."""
    form = getattr(torch_forms, table["family"])
    sizes = shape | table["options"]
    function, inputs = form(*(sizes[name] for name in inspect.signature(form).parameters))
    expected = function(*(x.float() if x.is_floating_point() else x for x in inputs))
    dtype = torch.float32 if table["family"] == "cross_entropy" else torch.bfloat16
    operands = [torch.empty(expected.shape, dtype=dtype, device="cuda"), *inputs]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        call(operands)
    spread = expected.square().mean(-1, keepdim=True).sqrt()
    for run in graph.replay, lambda: call(operands), lambda: call(operands):
        operands[0].fill_(float("nan"))
        run()
        is_near = (operands[0].float() - expected).abs() <= TOLERANCE * (expected.abs() + spread)
        assert is_near.all(), f"{int((~is_near).sum())} elements are wrong"
    return operands


def time_us(call: Call, operands: Inputs) -> float:
    calls = max(1, min(MOST_CALLS, round(SAMPLE_US / median_us(lambda: call(operands), 1, 3))))
    copies = [[tensor.clone() for tensor in operands] for _ in range(calls)]

    def call_all() -> None:
        for copy in copies:
            call(copy)

    return float(median_us(call_all, calls, SAMPLES))


def beside(measured_us: float, row: Json) -> str:
    if "time_us" not in row:
        return f"right, {measured_us:.2f} us, not swept"
    change = measured_us / row["time_us"] - 1
    return f"right, {measured_us:.2f} us, reported {row['time_us']:.2f} us, {change:+.1%}"


def label(table: Json, row: Json) -> str:
    return " ".join([table["family"], *(f"{name}={size}" for name, size in row["shape"].items())])


def call_from_c(folder: Path, table: Json, rows: list[Json], turn: Any) -> None:
    sources = [str(HERE / "caller.c"), str(HERE / "timing.cu")]
    linking = ["-I.", "-O2", "-arch=native", "libtuned.a", "-o", "caller"]
    subprocess.run(["nvcc", *sources, *linking], cwd=folder, check=True)
    sizes = [str(row["shape"][name]) for row in rows for name in "mnk"]
    turn.take()
    lines = subprocess.check_output([folder / "caller", *sizes], text=True).splitlines()
    turn.give()
    for row, line in zip(rows, lines, strict=True):
        call_us, dispatch_us = map(float, line.split())
        print(f"C {label(table, row)}: {beside(call_us, row)}; dispatch {dispatch_us:.2f} us")


def main() -> None:
    sweeps = yaml.safe_load((HERE / "sweeps.yaml").read_text())
    options = parser(__doc__)
    options.add_argument("families", nargs="*", help="by default all")
    options.add_argument("--store", type=Path, help="a run's folder, in place of a sweep")
    options.add_argument("--budget", default="40", help="instances of each family")
    arguments = options.parse_args()
    unswept = {family: sweep.pop("unswept") for family, sweep in sweeps.items()}

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        store, folder = arguments.store or work / "out", work / "tuned"
        program = shutil.which(arguments.ksweep) or arguments.ksweep
        if not arguments.store:
            chosen = [{"family": name} | sweeps[name] for name in arguments.families or sweeps]
            path = Ksweep(program, work).write({"dtype": "bf16", "sweeps": chosen})
            flags = ["--device", "cuda", "--out", store, "--budget", arguments.budget]
            subprocess.run([program, "run", path, *flags], check=True, stdout=subprocess.DEVNULL)
        subprocess.run([program, "export", store, "--out", folder], check=False)
        subprocess.run(["make", "-s", "-j4", "-C", folder], check=True)
        library, turn = ctypes.CDLL(str(folder / "libtuned.so")), Turn()
        failures = 0
        for table in json.loads((folder / "winners.json").read_text())["tables"]:
            first = table["shapes"][0]["shape"]
            rows = table["shapes"] + [{"shape": first | own} for own in unswept[table["family"]]]
            for row in rows:
                turn.take()
                try:
                    call = Call(library, table["function"], row["shape"])
                    verdict = beside(time_us(call, check(call, table, row["shape"])), row)
                except (AssertionError, RuntimeError) as error:
                    verdict, failures = f"FAILED: {error}", failures + 1
                turn.give()
                print(f"PyTorch {label(table, row)}: {verdict}", flush=True)
            if table["family"] == "gemm":
                call_from_c(folder, table, rows, turn)
    raise SystemExit(failures > 0)


if __name__ == "__main__":
    main()
