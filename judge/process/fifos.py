"""Named pipes that a jury's program opens itself, one pair for each copy of the solution."""

import os
from pathlib import Path

from judge.process.streams import Pipes, file_of


class Fifos(Pipes):
    """The program reads `path`.in and writes `path`.out."""

    def __init__(self, path: Path, *, lasting: bool = False) -> None:
        """With `lasting`, its output does not end when one writer has closed it."""
        self.paths = path.with_suffix(".in"), path.with_suffix(".out")
        for each in self.paths:
            os.mkfifo(each, 0o600)
        # Opened so that neither side waits for the other, in whichever order it opens them.
        self.input = os.open(self.paths[0], os.O_RDWR | os.O_NONBLOCK)
        mode = os.O_RDWR if lasting else os.O_RDONLY
        self.output = os.open(self.paths[1], mode | os.O_NONBLOCK)

    def with_files(self, stdin: bytes, stdout: Path) -> "Fifos":
        """For the pair with which the program is started: its standard streams are files."""
        self.theirs = file_of(stdin), os.open(stdout, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        return self
