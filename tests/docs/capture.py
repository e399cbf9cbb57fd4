"""Puts a real capture of the failure panel into the README: `python -m tests.docs.capture`."""

import re

from tests.support import ROOT, Workspace, without_escapes

COMMAND = ("run", "sort-012", "solutions/sort-012/wrong/no_flush.py")
README = ROOT / "README.md"
BLOCK = re.compile(r"(?s)(<!-- python -m tests.docs.capture -->\n```text\n)(.*?)(```)")


def capture():
    """The screen at 80 columns, from the panel on: the rows above it hold timings."""
    screen = without_escapes(Workspace(ROOT).terminal(*COMMAND).read())
    return f"$ judge {' '.join(COMMAND)}\n…\n{screen[screen.index('╭') :]}"


if __name__ == "__main__":
    text = capture()
    README.write_text(BLOCK.sub(lambda found: found[1] + text + found[3], README.read_text()))
