#!/usr/bin/env python3
"""Whether stopping early loses the true winner, on an NVIDIA GPU.

Each campaign is swept as usual, and then with every instance as a sweep of its own, so that each
gets full finals and none is dropped as a loser.
"""

import tempfile
from pathlib import Path

from harness import HERE, Json, Ksweep, parser

CAMPAIGNS: list[Json] = [
    {"family": str(HERE / "stencil.yaml"), "shapes": [{"size": 4096}]},
    {"family": "gemm", "baselines": False, "shapes": [{"m": 4096, "n": 4096, "k": 4096}]},
    {"family": "gemm", "baselines": False, "shapes": [{"m": 16, "n": 4096, "k": 4096}]},
    {"family": "gemm", "baselines": False, "shapes": [{"m": 1024, "n": 1024, "k": 4096}]},
    {"family": "softmax", "shapes": [{"rows": 4096, "cols": 4096}]},
]


def main() -> None:
    arguments = parser(__doc__).parse_args()

    with tempfile.TemporaryDirectory() as folder:
        ksweep = Ksweep(arguments.ksweep, Path(folder))
        for campaign in CAMPAIGNS:
            sweep = ksweep.run(campaign)
            winner = sweep.winner()
            alone = [
                campaign | {"parameters": row["parameters"]}
                for row in sweep.report["rankings"][0]["results"]
                if row["status"] == "ok"
            ]
            rows = [
                ranking["results"][0]
                for ranking in ksweep.run({"sweeps": alone}).report["rankings"]
            ]
            own_us = next(
                row["time_us"] for row in rows if row["parameters"] == winner["parameters"]
            )
            best_us = min(row["time_us"] for row in rows)
            print(
                f"{Path(campaign['family']).stem} {campaign['shapes'][0]}: of {len(rows)} "
                f"with {min(row['samples'] for row in rows)} samples or more, the winner takes "
                f"{own_us:.2f} us and the best {best_us:.2f} us ({own_us / best_us - 1:+.2%})"
            )


if __name__ == "__main__":
    main()
