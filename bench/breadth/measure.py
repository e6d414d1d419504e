"""Running ksweep in a scratch folder, and what that costs."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KSWEEP = str(Path(sys.argv[1], "ksweep").resolve())


@dataclass
class Cost:
    status: int
    cpu_s: float  # with all the children that it waited for
    megabytes: float  # at the peak of its largest process
    last_message: str

    def __str__(self) -> str:
        return f"{self.cpu_s:.2f} s, {self.megabytes:.0f} MB"


def is_chosen(name: str) -> bool:
    return any(word in name for word in sys.argv[2:] or [""])


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder that is also the current one, and holds the cache and temporary files."""
    with tempfile.TemporaryDirectory() as name:
        os.chdir(name)
        Path("tmp").mkdir()
        yield Path(name)
        os.chdir(ROOT)


def environment() -> dict[str, str]:
    here = Path.cwd()
    places = {"XDG_CACHE_HOME": here / "cache", "TMPDIR": here / "tmp", "KSWEEP_LOCK_DIR": here}
    return os.environ | {name: str(place) for name, place in places.items()}


def measure(words: str, caps: tuple[str, ...] = ()) -> Cost:
    """A child of Python would start with Python's own peak memory, so GNU time stands between."""
    done = subprocess.run(
        ["time", "-q", "-o", "cost", "-f", "%U %S %M", *caps, KSWEEP, *words.split()],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=environment(),
    )
    user_s, system_s, kibibytes = map(float, Path("cost").read_text().split())
    last_message = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return Cost(done.returncode, user_s + system_s, kibibytes * 1024 / 1e6, last_message)
