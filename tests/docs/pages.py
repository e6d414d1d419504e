"""Reads the manual's Markdown: its fenced blocks, links, headings and code spans."""

import re
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(r"^(?:<!-- ([a-z ]+): (.+) -->\n)?```(\w*)\n((?:.*\n)*?)```$", re.M)
SPAN = re.compile(r"`([^`]+)`")


@dataclass
class Block:
    place: str
    mark: str  # the comment before it has the form <!-- mark: detail -->
    detail: str
    language: str
    text: str


class Page:
    def __init__(self, path: Path, root: Path):
        text = path.read_text()
        self.path = path
        self.name = str(path.relative_to(root))
        self.blocks = [
            Block(f"{self.name}:{text.count(chr(10), 0, fence.start(3)) + 1}", *fence.groups(""))
            for fence in FENCE.finditer(text)
        ]
        self.prose = FENCE.sub("", text)
        self.spans = SPAN.findall(self.prose)
        self.links = re.findall(r"\]\(([^)]+)\)", SPAN.sub("", self.prose))

    def anchors(self) -> set[str]:
        """As GitHub derives them."""
        headings = re.findall(r"^#+ (.+)", self.prose, re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def read_manual(root: Path) -> list[Page]:
    return [Page(path, root) for path in sorted([*root.glob("*.md"), *root.glob("docs/*.md")])]
