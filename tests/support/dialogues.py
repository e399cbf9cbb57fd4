"""Transcripts and problems that the tests of show, debug and play share."""

import json
import zlib

from tests.support import ROOT

VERSION_1 = ROOT / "tests/released/1.0.0/transcripts/sort-012.transcript"

# Free-form: it declares no commands.
GUESS = """
from judge import Interactor, WrongAnswer

class Guess(Interactor):
    def interact(self, test):
        self.secret = test.int(1, 100)
        self.limit_queries(3)
        while self.solution.word("?", "!") == "?":
            guess = self.solution.int(1, 100, "x")
            self.spend()
            self.send("<" if self.secret < guess else ">=")
        if self.solution.int(1, 100, "x") != self.secret:
            raise WrongAnswer("that is not the number")

    def reveal(self):
        return {"secret": self.secret}
"""

TWO_PASSES = """
from judge import Interactor, WrongAnswer

class Relay(Interactor):
    def interact(self, test):
        secret = test.int()
        self.send("encode", secret)
        self.code = self.solution.int()
        self.restart()
        self.send("decode", self.code)
        if self.solution.int() != secret:
            raise WrongAnswer("the secret was lost")

    def reveal(self):
        return {"code": getattr(self, "code", None)}
"""
RELAYS = """
task, value = input().split()
print(int(value) + (1 if task == "encode" else -1))
"""

# Two live copies add 1 to a number in turn.
TWO_COPIES = """
from judge import Interactor, answer, query

class Rally(Interactor):
    def interact(self, test):
        self.turn, self.last = 0, test.int()
        self.limit_queries(3, keyword="hit")
        self.send(self.last)
        self.serve()

    @query("hit", multiline=True)
    def hit(self, x: int) -> int:
        self.turn, self.last = 1 - self.turn, x
        self.talk_to(self.turn)
        return x

    @answer("!")
    def finish(self) -> None:
        pass

    def reveal(self):
        return {"last": self.last}
"""
RALLIES = """
import sys
for line in sys.stdin:
    x = int(line)
    %s
    print("!" if x == 3 else f"hit\\n{x + 1}", flush=True)
"""


def rewritten(sections=None, test=None, **fields):
    """The stored transcript with other header fields or sections, written as the docs say."""
    first, line, body = VERSION_1.read_bytes()[:-10].split(b"\n", 2)
    header = json.loads(line)
    header["test"] |= test or {}
    if sections:
        header["sections"] = {name: len(sections.get(name, b"")) for name in header["sections"]}
        body = b"".join(sections.get(name, b"") for name in header["sections"])
    return sealed(b"\n".join((first, json.dumps(header | fields).encode(), body)))


def sealed(data):
    return data + b"\n%08x\n" % zlib.crc32(data)
