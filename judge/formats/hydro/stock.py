"""The checkers that come with testlib, which Hydro names without a file."""

from collections import Counter

from judge.formats.packages.comparisons import FilledLines, WordsOfLines
from judge.protocol.checkers import Comparison
from judge.protocol.rejections import WrongAnswer
from judge.protocol.text import quote


class AnyOrder(Comparison):
    def check(self, output: bytes, answer: bytes) -> None:
        found, expected = Counter(output.split()), Counter(answer.split())
        for token in (*expected, *found):
            if found[token] != expected[token]:
                counts = f"{expected[token]} in all, got {found[token]}"
                raise WrongAnswer(f"{quote(token)}: expected {counts}")


def _within(error: float) -> Comparison:
    return Comparison(absolute_error=error, relative_error=error)


# testlib reads an integer only in its shortest form, so equal integers are equal tokens.
_BY_TOKENS = ("wcmp", "ncmp", "icmp", "hcmp", "caseicmp", "casencmp", "casewcmp")
STOCK_CHECKERS: dict[str, Comparison] = {
    **dict.fromkeys(_BY_TOKENS, Comparison()),
    **dict.fromkeys(("yesno", "nyesno"), Comparison(ignore_case=True)),
    **dict.fromkeys(("acmp", "rcmp"), Comparison(absolute_error=1.5e-6)),
    "rncmp": Comparison(absolute_error=1.5e-5),
    "dcmp": _within(1e-6),
    "rcmp4": _within(1e-4),
    "rcmp6": _within(1e-6),
    "rcmp9": _within(1e-9),
    "fcmp": FilledLines(lines=True),
    "lcmp": WordsOfLines(lines=True),
    "uncmp": AnyOrder(),
}
