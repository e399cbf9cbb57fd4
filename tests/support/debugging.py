"""Types at a debugger's prompt."""

import pexpect

from tests.support import (
    without_escapes,
)

TOOLS = {"py": [], "c": ["gdb", "gcc"], "cpp": ["gdb", "g++"], "rs": ["gdb", "rustc"]}


class Sitting:
    def __init__(self, child):
        self.child = child
        self.opening = self.until_prompt()

    def until_prompt(self):
        self.child.expect([r"\(Pdb\) ", r"\(gdb\) "])
        return without_escapes(self.child.before).replace("\r", "")

    def type(self, line):
        self.child.sendline(line)
        return self.until_prompt()

    def leave(self, line="q"):
        """The exit code and the last words."""
        self.child.sendline(line)
        self.child.expect(pexpect.EOF)
        self.child.close()
        return self.child.exitstatus, without_escapes(self.child.before)
