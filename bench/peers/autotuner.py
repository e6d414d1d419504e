#!/usr/bin/env python3
"""gemm beside Triton's autotuner, with 32 bf16 instances each and cold caches, on an NVIDIA GPU.

ksweep's cold time is a whole command, with verification. Its time for a further shape is what the
other shapes add to a command that has nothing to compile, as the median of several pairs. Triton's
times leave out Python's imports, the start of CUDA and the making of inputs.

Needs torch and triton.
"""

import itertools
import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import triton
import triton.language as tl
from harness import Ksweep, parser

SHAPES = [
    (4096, 4096, 4096),
    (2048, 8192, 4096),
    (4096, 6144, 4096),
    (512, 4096, 14336),
    (1024, 1024, 4096),
]
PAIRS = 3
TILES = {"block_m": [64, 128], "block_n": [128, 256], "block_k": [32, 64], "stages": [3, 4]}
HOPPER = {"wgmma": 1, "warp_m": 16, "block_k": 64, "split_k": 1}


@triton.autotune(  # type: ignore[misc,untyped-decorator,unused-ignore]
    [
        triton.Config({"BM": m, "BN": n, "BK": k}, num_stages=stages, num_warps=warps)
        for m, n, k, stages, warps in itertools.product(*TILES.values(), [4, 8])
    ],
    key=["m", "n", "k"],
)
@triton.jit  # type: ignore[misc,untyped-decorator,unused-ignore]
def matmul(c, a, b, m, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):  # type: ignore[no-untyped-def]
    """For sizes that the tiles divide. Eight rows of tiles at a time share columns of b."""
    band, place = tl.program_id(0) // (8 * (n // BN)), tl.program_id(0) % (8 * (n // BN))
    height = tl.minimum(m // BM - 8 * band, 8)
    rows = (8 * band + place % height) * BM + tl.arange(0, BM)
    cols = place // height * BN + tl.arange(0, BN)
    sums = tl.zeros((BM, BN), tl.float32)
    for start in range(0, k, BK):
        depth = start + tl.arange(0, BK)
        left = tl.load(a + rows[:, None] * k + depth[None, :])
        sums = tl.dot(left, tl.load(b + cols[None, :] * k + depth[:, None]), sums)
    tl.store(c + rows[:, None] * n + cols[None, :], sums.to(tl.bfloat16))


def autotune(m: int, n: int, k: int) -> tuple[float, float]:
    """The seconds that tuning takes, and the winner's microseconds by Triton's own timer."""
    a, b, c = (
        torch.rand(size, device="cuda").mul(2).sub(1).bfloat16()
        for size in [(m, k), (n, k), (m, n)]
    )

    def call() -> Any:
        return matmul[lambda tile: (m // tile["BM"] * (n // tile["BN"]),)](c, a, b, m, n, k)

    torch.cuda.synchronize()
    begun = time.monotonic()
    call()
    torch.cuda.synchronize()
    wall_s = time.monotonic() - begun
    torch.testing.assert_close(c, a @ b.T, rtol=0.02, atol=0.5)
    return wall_s, 1e3 * triton.testing.do_bench(call, return_mode="median")


def campaign(shapes: list[tuple[int, int, int]]) -> dict[str, Any]:
    return {
        "family": "gemm",
        "parameters": TILES | HOPPER | {"schedule": ["tiled", "cooperative"], "cluster_m": [1, 2]},
        "baselines": False,
        "shapes": [dict(zip("mnk", shape, strict=True)) for shape in shapes],
    }


def main() -> None:
    arguments = parser(__doc__).parse_args()
    further = len(SHAPES) - 1

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["TRITON_CACHE_DIR"] = str(folder / "triton")
        ksweep = Ksweep(arguments.ksweep, folder)
        one = ksweep.run(campaign(SHAPES[:1]))
        added_s = []
        for _ in range(PAIRS):
            every = ksweep.run(campaign(SHAPES))
            assert every.report["counts"]["ok"] == 32 * len(SHAPES)
            added_s.append(every.wall_s - ksweep.run(campaign(SHAPES[:1])).wall_s)
        tuned = [autotune(*shape) for shape in SHAPES]

    print(f"{one.report['rankings'][0]['device']}, Triton {triton.__version__}")
    ours_s, theirs_s = one.wall_s, tuned[0][0]
    print(f"cold: ksweep {ours_s:.2f} s, Triton {theirs_s:.2f} s: {theirs_s / ours_s:.1f}x")
    print("further shape, by pair:", ", ".join(f"{each / further:.3f} s" for each in added_s))
    ours_s = statistics.median(added_s) / further
    theirs_s = sum(wall_s for wall_s, _ in tuned[1:]) / further
    print(
        f"further shape: ksweep {ours_s:.2f} s, Triton {theirs_s:.2f} s: {theirs_s / ours_s:.1f}x"
    )
    for number, shape in enumerate(SHAPES):
        print(
            f"{shape}: winners {every.winner(number)['time_us']:.1f} and {tuned[number][1]:.1f} us"
        )


if __name__ == "__main__":
    main()
