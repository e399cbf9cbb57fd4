"""Says what a package lacks, and what it asks for that judge does not honour."""

import codecs
from pathlib import Path

from judge.engine.sources import Test
from judge.formats.packages.folder import PackageFolder
from judge.formats.packages.yamlfile import Map
from judge.formats.parts import looks_like_a_part

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NOT_RUN = {
    "static_validator": "not run, and its points are not given",
    "answer_validators": "not run",
}


def warn_of_settings(package: PackageFolder, settings: Map) -> None:
    limits = settings.table("limits")
    for name, cause in _NOT_RUN.items():
        if (package.root / name).exists():
            package.warn(name, cause)
    for path in filter(looks_like_a_part, package.root.glob("*.*")):
        package.warn(
            path, "not used: a package's programs lie in folders such as output_validator/"
        )
    if settings.values.get("languages", "all") != "all":
        package.warn(settings.place("languages"), "not enforced: any language is judged")
    if "code" in limits.values:
        package.warn(limits.place("code"), "the limit on the size of code is not enforced")
    if settings.text("allow_file_writing").lower() in ("false", "no", "off"):
        cause = "allow_file_writing is not enforced: a solution may write in its working folder"
        package.warn(settings.place("allow_file_writing"), cause)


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
