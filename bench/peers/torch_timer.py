"""Timing a PyTorch function as ksweep times a kernel: cold, rested, and free of launch cost."""

import fcntl
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

SAMPLE_US = 200
MOST_CALLS = 16
SAMPLES = 15
HOLD_CYCLES_PER_CALL = 500_000  # longer than Python takes to queue a call
Inputs = list[torch.Tensor]


class Turn:
    """ksweep's own lock on the GPU, so that no two timings overlap."""

    def __init__(self) -> None:
        folder = Path(os.environ.get("KSWEEP_LOCK_DIR", "/tmp"))
        self.file = (folder / f"ksweep-GPU-{torch.cuda.get_device_properties(0).uuid}.lock").open(
            "a"
        )

    def take(self) -> None:
        queue, device = 0, 1
        fcntl.lockf(self.file, fcntl.LOCK_EX, 1, queue)
        fcntl.lockf(self.file, fcntl.LOCK_EX, 1, device)
        fcntl.lockf(self.file, fcntl.LOCK_UN, 1, queue)

    def give(self) -> None:
        torch.cuda.synchronize()
        fcntl.lockf(self.file, fcntl.LOCK_UN)


def median_us(queue_calls: Callable[[], Any], calls: int, samples: int) -> float:
    flush = torch.ones(2 * torch.cuda.get_device_properties(0).L2_cache_size // 4, device="cuda")
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    times_us = []
    for _ in range(samples):
        flush.sum()
        torch.cuda._sleep(HOLD_CYCLES_PER_CALL * calls)
        start.record()
        queue_calls()
        stop.record()
        stop.synchronize()
        times_us.append(1e3 * start.elapsed_time(stop))
        time.sleep(2e-6 * times_us[-1])
    return float(statistics.median(times_us)) / calls


def time_us(function: Callable[..., Any], inputs: Inputs) -> float:
    """The better of plain launches and a graph's replay. Each call has operands of its own."""
    function(*inputs)
    once_us = median_us(lambda: function(*inputs), 1, 3)
    calls = max(1, min(MOST_CALLS, round(SAMPLE_US / once_us)))
    copies = [inputs] + [[tensor.clone() for tensor in inputs] for _ in range(calls - 1)]

    def launch_all() -> list[Any]:
        return [function(*copy) for copy in copies]

    launch_all()
    launched_us = median_us(launch_all, calls, SAMPLES)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        graph.capture_begin()
        launch_all()
        graph.capture_end()
    return min(launched_us, median_us(graph.replay, calls, SAMPLES))
