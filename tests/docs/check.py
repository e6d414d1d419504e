"""Holds the manual against the program, as docs/development.md says. Usage: check.py KSWEEP"""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pages import Block, Page, read_manual

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
KSWEEP = Path(sys.argv[1])
FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")
# A command's words, up to the end of its line or of its part of a pipeline.
COMMAND = re.compile(r"(?<![\w.:=-])ksweep ([a-z][a-z-]*)((?:\\\n|\n +\[|(?! [|&>#]).)*)")
MARKS = ("", "not run", "may fail", "file", "extends")

counts = Counter()


def judge(name: str, faults: list[str]) -> None:
    counts["failed" if faults else "passed"] += 1
    print(f"{'FAILED' if faults else 'ok    '} {name}", *faults, sep="\n    ", flush=True)


def help_of(*words: str) -> str:
    return subprocess.run([KSWEEP, *words, "--help"], capture_output=True, text=True).stdout


@functools.cache
def flags_by_command() -> dict[str, set[str]]:
    flags = {}
    for command in re.findall(r"^  ([a-z-]+)  ", help_of(), re.M):
        text = help_of(command)
        for mode in re.findall(rf"`{command} (--\w+) --help`", text):
            text += help_of(command, mode)
        flags[command] = set(FLAG.findall(text)) | {"--help"}
    return flags


def command_faults(page: Page) -> list[str]:
    faults = []
    known = flags_by_command()
    spans = [span for span in page.spans if span.startswith("ksweep ")]
    blocks = [block.text for block in page.blocks if block.language in ("", "sh")]
    for command, words in COMMAND.findall("\n".join(spans + blocks)):
        flags = set(FLAG.findall(words))
        if command in known:
            faults += [f"ksweep {command} has no {flag}" for flag in flags - known[command]]
        elif flags or not words:  # else it is a message that begins with the program's name
            faults.append(f"there is no command '{command}'")
    return faults


def table_faults(page: Page) -> list[str]:
    """A table of flags does not say whose they are, so any command's will do."""
    cells = re.findall(r"^\| (`-[^|]*)", page.prose, re.M)
    known = set().union(*flags_by_command().values())
    return [f"no command has {flag}" for flag in set(FLAG.findall(" ".join(cells))) - known]


def undocumented(pages: list[Page]) -> list[str]:
    named = {flag for page in pages for flag in FLAG.findall(page.path.read_text())}
    return [
        f"no page names {flag} of {command}"
        for command, flags in flags_by_command().items()
        for flag in flags - named
    ]


def link_faults(page: Page) -> list[str]:
    faults = []
    for link in page.links:
        if "://" in link:
            continue
        name, _, anchor = link.partition("#")
        target = (page.path.parent / name).resolve() if name else page.path
        if not target.exists() or (anchor and anchor not in Page(target, ROOT).anchors()):
            faults.append(f"the link {link} leads nowhere")
    return faults


def unlisted(pages: list[Page]) -> list[str]:
    readme = Page(ROOT / "README.md", ROOT)
    listed = {readme.name, *readme.links}
    return [f"the README lacks {page.name}" for page in pages if page.name not in listed]


def run(argv: list[str], folder: Path, statuses: tuple[int, ...] = (0,)) -> list[str]:
    # Into a file, since a failed block may leave a child that would hold a pipe open.
    with tempfile.TemporaryFile("w+") as log:
        status = subprocess.run(argv, cwd=folder, stdout=log, stderr=log).returncode
        log.seek(0)
        return [] if status in statuses else [f"exit status {status}", *log.read().splitlines()]


def block_faults(block: Block, folder: Path) -> list[str] | None:
    """None if there is nothing to check."""
    if block.mark not in MARKS:
        return [f"unknown mark '{block.mark}'"]
    if block.mark == "file":
        (folder / block.detail).write_text(block.text)
        return None
    if block.language == "sh":
        statuses = (0, 1) if block.mark == "may fail" else (0,)
        return run(["bash", "-euxo", "pipefail", "-c", block.text], folder, statuses)
    if block.language == "yaml":
        base = f"extends: {block.detail}\n" if block.mark == "extends" else ""
        (folder / "block.yaml").write_text(base + block.text)
        return run([str(KSWEEP), "list", "block.yaml", "--count"], folder)
    if block.language == "json":
        try:
            json.loads(block.text)
        except ValueError as error:
            return [str(error)]
        return []
    if not block.language and re.match(r"ksweep [^A-Z]*$", block.text):
        return ["these commands are not fenced as sh, so they would not be run"]
    return None


def check_blocks(page: Page, folder: Path) -> None:
    shutil.copytree(HERE / "files", folder)
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "build").mkdir()
    (folder / "build/ksweep").symlink_to(KSWEEP)
    for block in page.blocks:
        if block.mark == "not run":
            counts["skipped"] += 1
            print(f"[  SKIPPED ] {block.place}: {block.detail}")
        elif (faults := block_faults(block, folder)) is not None:
            judge(block.place, faults)


def main() -> int:
    pages = read_manual(ROOT)

    judge("the README lists every page", unlisted(pages))
    judge("every flag is in the manual", undocumented(pages))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(
            PATH=f"{KSWEEP.parent}:{os.environ['PATH']}",
            XDG_CACHE_HOME=f"{scratch}/cache",
            KSWEEP_LOCK_DIR=scratch,
            CUDA_VISIBLE_DEVICES="-1",
            HIP_VISIBLE_DEVICES="-1",
            MAKEFLAGS="",
        )
        for page in pages:
            faults = link_faults(page) + command_faults(page) + table_faults(page)
            judge(f"{page.name}: links and flags", faults)
            check_blocks(page, Path(scratch, page.path.stem))
    print("{passed} passed, {failed} failed, {skipped} skipped".format_map(counts))
    return counts["failed"] > 0


if __name__ == "__main__":
    sys.exit(main())
