#!/usr/bin/env python3
"""Whether stopping early loses the true winner, on an NVIDIA GPU.

Each campaign is swept as usual several times, and then once with every instance as a sweep of its
own, so that each gets full finals and none is dropped as a loser.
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
MOST_LOSS = 0.01


def times_alone(ksweep: Ksweep, campaign: Json, results: list[Json]) -> dict[str, float]:
    sweeps = [
        campaign | {"parameters": row["parameters"]} for row in results if row["status"] == "ok"
    ]
    rankings = ksweep.run({"sweeps": sweeps}).report["rankings"]
    return {each["winner"]: each["results"][0]["time_us"] for each in rankings}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--repeats", type=int, default=20, help="of each sweep (default: 20)")
    arguments = options.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        ksweep = Ksweep(arguments.ksweep, Path(folder))
        for campaign in CAMPAIGNS:
            sweeps = [ksweep.run(campaign) for _ in range(arguments.repeats)]
            alone_us = times_alone(ksweep, campaign, sweeps[0].report["rankings"][0]["results"])
            best_us = min(alone_us.values())
            losses = [alone_us[sweep.winner()["name"]] / best_us - 1 for sweep in sweeps]
            print(
                f"{Path(campaign['family']).stem} {campaign['shapes'][0]}: the best of "
                f"{len(alone_us)} takes {best_us:.2f} us; "
                f"{sum(loss <= MOST_LOSS for loss in losses)} of {len(losses)} winners are within "
                f"{MOST_LOSS:.0%}, and the worst is {max(losses):+.2%}"
            )
            for sweep, loss in zip(sweeps, losses, strict=True):
                if loss > MOST_LOSS:
                    row = sweep.winner()
                    print(f"  {loss:+.2%}: {row['name']} won with {row['interval_us']} us")


if __name__ == "__main__":
    main()
