"""The tests of `--input`."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from judge.engine.problem import Problem
from judge.engine.sources import Given, Stored, Test
from judge.errors import UsageError
from judge.files import LARGEST_FILE, read_plain, to_plain
from judge.formats.answers import ANSWERS, answers_to
from judge.formats.native import natural_key

SUPPLIED = "input"  # the name of a test that the user supplies alone
STDIN = Path("-")


def supplied_tests(
    problem: Problem, paths: Sequence[Path], warn: Callable[[str], None]
) -> tuple[Test, ...]:
    """Several are named by their paths, which no test of the problem is."""
    tests: dict[str, Test] = {}
    for path in dict.fromkeys(paths):
        is_folder = path != STDIN and os.path.isdir(path)
        found = [*_in_folder(problem, path, warn)] if is_folder else [_in_file(problem, path)]
        if not found:
            raise UsageError(f"{path}: this folder holds no input, such as 1.in")
        if len(paths) == 1 and not is_folder:
            return (found[0]._replace(name=SUPPLIED),)
        tests |= {test.name: test for test in found}
    return tuple(tests.values())


def _in_file(problem: Problem, path: Path) -> Test:
    if path == STDIN:
        return Test("stdin", Given(_read_stdin()), supplied_as="stdin")
    if own := _stored_at(problem, path):
        return own
    data = read_plain(path, UsageError)  # at once, since it may be a pipe
    # X.out may be the user's own output, so a reference is trusted before it.
    answers = [each for each in answers_to(path) if each.suffix == ".ans" or not problem.reference]
    return Test(str(path), Given(data), _first_of(answers), supplied_as=str(path))


def _stored_at(problem: Problem, path: Path) -> Test | None:
    """A test of the problem's own is read as its format says, and keeps its arguments."""
    whole = Path(os.path.realpath(path.parent), path.name)
    if not whole.is_relative_to(problem.root):
        return None
    for own in (test for test in problem.tests if test.input.path == whole):
        test = Test(str(path), own.input, own.answer, supplied_as=str(path), files=own.files)
        return test._replace(
            arguments=own.arguments, judge_arguments=own.judge_arguments, comparison=own.comparison
        )
    return None


def _in_folder(problem: Problem, folder: Path, warn: Callable[[str], None]) -> Iterator[Test]:
    files = sorted(_files_below(folder), key=lambda path: natural_key(str(path)))
    inputs = {path: answers for path in files if (answers := answers_to(path))}
    # Polygon and AtCoder only number theirs.
    inputs = inputs or {
        path: [path.with_suffix(suffix) for suffix in ANSWERS]
        for path in files
        if path.stem.isdigit() and path.suffix in ("", ".txt")
    }
    used = {*inputs, *(each for answers in inputs.values() for each in answers)}
    kinds = (".in", ".txt", *ANSWERS)
    if inputs and (left := [it for it in files if it not in used and it.suffix.lower() in kinds]):
        warn(f"{left[0]}: not used ({len(left)} in all): a test is X.in, with X.ans as its answer")
    for path, answers in inputs.items():
        test = Test(str(path), Stored(path.absolute()), _first_of(answers), supplied_as=str(path))
        yield _stored_at(problem, path) or test


def _files_below(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise UsageError(f"{error.filename}: {(error.strerror or '').lower()}")

    for folder, folders, names in os.walk(top, onerror=refuse):
        if len(Path(folder).parts) > len(top.parts) + 32:
            raise UsageError(f"{top}: this folder is over 32 levels deep")
        folders[:] = (name for name in folders if name[0] != ".")
        yield from (Path(folder, name) for name in names if name[0] != ".")


def _first_of(answers: Sequence[Path]) -> Stored | None:
    return next((Stored(path.absolute()) for path in answers if os.path.isfile(path)), None)


def _read_stdin() -> bytes:
    with open(sys.stdin.fileno() if sys.stdin else 0, "rb", closefd=False) as stream:
        data = stream.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise UsageError("stdin: the input is larger than the limit of 256 MiB")
    try:
        return to_plain(data)
    except UnicodeDecodeError as error:
        raise UsageError(f"stdin: byte {error.start}: invalid {error.encoding.upper()}") from None
