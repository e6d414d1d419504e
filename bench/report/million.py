"""How long a million results take to report, to open as a page, and to serve live."""

import argparse
import json
import re
import socket
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from browser import set_screen, start_chromium
from running import children_cpu_s, run

FAMILY = Path(__file__).resolve().parents[2] / "tests/browser/family/tiles.yaml"
REPEATS = 5
STALLED_CLIENTS = 20
SERVING_S = 15
SHAPES = [
    {"m": 8 * row * row, "n": 1024 * n, "k": 1024 * k, "weight": 1 + row * n % 61}
    for row in range(1, 26)
    for n in (1, 2, 4, 6, 8, 14, 28)
    for k in (1, 4, 8, 14)
]
# Each value of `swizzle` gives 1,440 instances.
FORMS = [(700, 1), (3, 232), (1, 695)]

# Scripts end in the frame after the change is painted.
PAINTED = "requestAnimationFrame(() => setTimeout(arguments[0]));"
SHOW_VIEW = "addEventListener('hashchange', () => {{ {} }}); location.hash = 'view={}';"


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def invent(build: Path, folder: Path, shapes: int, swizzles: int) -> Path:
    campaign = folder / "campaign.json"
    parameters = {"swizzle": {"min": 1, "max": swizzles}}
    sweep = {"family": str(FAMILY), "parameters": parameters, "shapes": SHAPES[-shapes:]}
    campaign.write_text(json.dumps(sweep))
    run(build / "invent-store", campaign, folder / "store", "1")
    return campaign


def time_report(build: Path, folder: Path, form: str) -> Path:
    path = folder / f"report.{form}"
    command = [str(build / "ksweep"), "report", str(folder / "store"), "--format", form]

    def write() -> None:
        with path.open("wb") as out:
            subprocess.run(command, stdout=out, check=True)

    before_s = children_cpu_s()
    wall_s = statistics.median(seconds(write) for _ in range(REPEATS))
    cpu_s = (children_cpu_s() - before_s) / REPEATS
    print(f"  {form}: {wall_s:.2f} s ({cpu_s:.2f} s of CPU), {path.stat().st_size / 1e6:.1f} MB")
    return path


def time_opening(browser: Any, page: Path) -> float:
    def load() -> None:
        browser.get(page.as_uri())
        browser.execute_async_script(PAINTED)

    browser.get("about:blank")
    taken_s = seconds(load)
    browser.find_element("css selector", ".answer")
    return taken_s


def time_page(browser: Any, page: Path) -> None:
    opening_s = statistics.median(time_opening(browser, page) for _ in range(REPEATS))
    views = browser.execute_script(
        "return [...document.querySelectorAll('nav a')].slice(1).map((a) => a.id.slice(5))"
    )
    show = browser.execute_async_script
    times = [f"{v} {seconds(partial(show, SHOW_VIEW.format(PAINTED, v))):.2f}" for v in views]
    print(f"  the page opens in {opening_s:.2f} s; then, in s: {', '.join(times)}")
    if errors := browser.get_log("browser"):
        raise RuntimeError(errors)


def fetch(port: int, path: str) -> None:
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", path)
    response = connection.getresponse()
    response.read()
    connection.close()
    if response.status != 200:
        raise RuntimeError(f"{path}: {response.status}")


def probe(port: int) -> str:
    """The scheduler's own loop answers /metrics, so that answer's delay shows any stall."""
    delays_ms = []
    for _ in range(100 * SERVING_S // 3):
        delays_ms.append(1e3 * seconds(partial(fetch, port, "/metrics")))
        time.sleep(0.03)
    return f"median {statistics.median(delays_ms):.1f} ms, worst {max(delays_ms):.0f} ms"


def time_serving(port: int) -> None:
    print(f"  the coordinator's delay when idle: {probe(port)}")
    stalled = [socket.create_connection(("127.0.0.1", port)) for _ in range(STALLED_CLIENTS)]
    done = threading.Event()

    def read_pages() -> None:
        while not done.wait(0.5):
            fetch(port, "/")

    reader = threading.Thread(target=read_pages)
    reader.start()
    for client in stalled:
        client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
    print(f"  with the page being written and read, and stalled clients: {probe(port)}")
    done.set()
    reader.join()


def time_live(build: Path, folder: Path, campaign: Path) -> None:
    """One shape is unfinished, so the coordinator waits for a worker."""
    run(build / "ksweep", "keygen", folder / "key")
    flags = ["--listen", "tcp://127.0.0.1:0", "--key", str(folder / "key"), "--http", "0"]
    command = [str(build / "ksweep"), "coordinator", str(campaign), "--out", str(folder / "store")]

    with subprocess.Popen([*command, *flags], stderr=subprocess.PIPE, text=True) as coordinator:
        try:
            assert coordinator.stderr
            port = next(p for line in coordinator.stderr for p in re.findall(r":(\d+)/", line))
            fetch(int(port), "/metrics")
            time_serving(int(port))
        finally:
            coordinator.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with ksweep and invent-store")
    build = parser.parse_args().build
    browser = start_chromium()
    try:
        set_screen(browser, 1400, 900, "light")
        for shapes, swizzles in FORMS:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                campaign = invent(build, folder, shapes, swizzles)
                print(f"{shapes} shapes by {1440 * swizzles} instances")
                text = time_report(build, folder, "text")
                print(" ", text.read_text().splitlines()[-1])
                time_page(browser, time_report(build, folder, "html"))
                if shapes == len(SHAPES):
                    time_live(build, folder, campaign)
    finally:
        browser.quit()


if __name__ == "__main__":
    main()
