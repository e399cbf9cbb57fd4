"""Says what a package lacks, and refuses one with a rule that judge cannot enforce."""

import codecs
import re
from pathlib import Path

from judge.engine.sources import Test
from judge.errors import ProblemError
from judge.files import read_text
from judge.formats.packages.folder import PackageFolder
from judge.formats.parts import looks_like_a_part

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SERVERS_OWN = re.compile(r"""(?m)^(special_(?:compare|run))\s*=[ \t'"]*([^\s'"]+)""")


def unenforced_rule(package: PackageFolder, *, has_validator: bool) -> ProblemError | None:
    if (static := package.root / "static_validator").exists():
        return ProblemError(
            f"{static}: judge cannot run a static validator, which may reject any solution; "
            "remove it to judge by the tests alone"
        )
    path = package.optional(package.root / "domjudge-problem.ini")
    named = _SERVERS_OWN.findall(read_text(path, ProblemError)) if path else ()
    for key, name in () if has_validator else named:
        if name not in ("compare", "run"):
            cause = f'{key} names "{name:.40}", a program on a DOMjudge server'
            return ProblemError(f"{path}: {cause}; put it into the package as its output validator")
    return None


def warn_of_parts(package: PackageFolder) -> None:
    if (package.root / "answer_validators").exists():
        package.warn("answer_validators", "not run")
    for path in filter(looks_like_a_part, package.root.glob("*.*")):
        package.warn(
            path, "not used: a package's programs lie in folders such as output_validator/"
        )


def warn_of_tests(package: PackageFolder, tests: tuple[Test, ...]) -> None:
    if tests and not any(test.name.startswith("secret/") for test in tests):
        package.warn("data/secret", "there are no tests here, so only the samples are run")
    if unanswered := [test for test in tests if test.answer is None]:
        package.warn(f"data/{unanswered[0].name}.ans", f"missing ({len(unanswered)} in all)")
    paths = (part.path for test in tests for part in (test.input, test.answer) if part)
    if marked := next(filter(_has_mark, filter(None, paths)), None):
        package.warn(marked, "it starts with a byte-order mark, which counts as data")


def _has_mark(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(3).startswith(_MARKS)
    except OSError:
        return False  # its test says so
