"""Runs the problem's own code so that whatever goes wrong in it is blamed on it."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from judge.errors import JudgeError, ProblemError, UsageError
from judge.formats.authored import author_place, describe_crash
from judge.formats.problem import Problem, Recipe, Test
from judge.process.ticker import watchdog
from judge.protocol.rejections import Halted, InvalidData, Overrun, WrongAnswer
from judge.protocol.verdict import Finding
from judge.units import format_duration


class Fault(ProblemError):
    """Becomes the verdict JE."""

    def __init__(self, reason: str, message: str, traceback: str = "") -> None:
        super().__init__(reason, message, traceback)
        self.finding = Finding(reason, message)
        self.traceback = traceback

    def __str__(self) -> str:
        return self.finding.message


@contextlib.contextmanager
def guarded(
    role: str, problem: Problem, test: Test, progress: Callable[[], object] = tuple
) -> Iterator[None]:
    """`role` is "interactor", "checker", "generator" or "validator". Only workers may use this."""
    reason = "invalid-test" if role == "validator" else role
    try:
        with watchdog(problem.judge_time, progress):
            yield
    except InvalidData as error:
        raise _invalid(error, problem, test) from None
    except Overrun as error:
        spent = format_duration(problem.judge_time)
        message = f"the {role} ran for over {spent} at a stretch, at {author_place(error)}"
        trace = describe_crash(error)[1].rstrip().rpartition("\n")[0]
        raise Fault(reason, message.removesuffix(", at "), trace) from None
    except Fault:
        raise
    except ProblemError as error:
        raise Fault(reason, str(error)) from None
    except (JudgeError, Halted):
        raise
    except BaseException as error:
        if isinstance(error, WrongAnswer) and role in ("interactor", "checker"):
            raise
        summary, trace = describe_crash(error)
        raise Fault(reason, f"the {role} failed: {summary}", trace) from None


def _invalid(error: InvalidData, problem: Problem, test: Test) -> JudgeError:
    if error.stream == "answer":
        where = (
            f"{test.answer}:" if isinstance(test.answer, Path) else "the reference's answer, line "
        )
        return Fault("reference", f"{where}{error.line}: {error.cause}")
    if test.supplied_as:
        return UsageError(f"{test.supplied_as}:{error.line}: {error.cause}")
    if isinstance(test.input, Recipe):
        from judge.formats.authored import load_generators

        assert problem.generators is not None
        code = load_generators(problem.generators)[test.input.generator].function.__code__
        maker = f"{code.co_filename}:{code.co_firstlineno}: {code.co_name}"
        return Fault("generator", f'{maker} made an invalid test "{test.name}": {error}')
    file = test.name if isinstance(test.input, bytes) else test.input
    return Fault("invalid-test", f"{file}:{error.line}: {error.cause}")
