#!/usr/bin/env python3
"""Checks the links and anchors of every page, and the paths of pages that other files give."""

import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INDEX = ROOT / "docs/README.md"


def prose(page: Path) -> str:
    """The page with its code blocks blanked, so that lines keep their numbers."""
    text = page.read_text("utf-8")
    return re.sub(r"(?ms)^ *```.*?^ *```", lambda block: "\n" * block[0].count("\n"), text)


@cache
def anchors(page: Path) -> set[str]:
    """Each heading's anchor as GitHub makes it, with a number after one that is repeated."""
    found: set[str] = set()
    for heading in re.findall(r"(?m)^#+ (.*)", prose(page)):
        anchor = name = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{name}-{repeats}"
        found.add(anchor)
    return found


def links(file: Path) -> Iterator[tuple[int, Path, str]]:
    """The line, the target and the anchor of each link to a file of the project."""
    if file.suffix == ".md":
        text, base, pattern = prose(file), file.parent, r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)"
    else:
        text = file.read_text("utf-8", "replace")
        base, pattern = ROOT, r"(?<![\w/])(docs/[\w/-]+\.md)#?([\w-]*)"
    for link in re.finditer(pattern, text):
        target = (base / link[1]).resolve() if link[1] else file
        yield text.count("\n", 0, link.start()) + 1, target, link[2]


def mistakes(files: list[Path]) -> Iterator[str]:
    for file in files:
        for line, target, anchor in links(file):
            place = f"{file.relative_to(ROOT)}:{line}"
            if not target.exists():
                yield f"{place}: there is no {target}"
            elif anchor and target.suffix == ".md" and anchor not in anchors(target):
                yield f"{place}: {target.name} has no heading #{anchor}"
    listed = {target for _, target, _ in links(INDEX)} | {INDEX}
    for page in sorted(set(INDEX.parent.rglob("*.md")) - listed):
        yield f"docs/README.md does not list {page.relative_to(ROOT)}"


def main() -> None:
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, encoding="utf-8")
    found = list(mistakes([ROOT / name for name in names.split("\0")[:-1]]))
    if found:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
