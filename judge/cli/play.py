import contextlib
import sys
from pathlib import Path

import click

from judge.cli import common, options
from judge.engine.submission import select_tests
from judge.errors import UsageError
from judge.formats.locate import load_problem
from judge.languages.table import load_languages
from judge.process.pool import Pool
from judge.protocol.text import printable
from judge.report import play as report
from judge.report.console import open_console
from judge.report.problems import print_warnings
from judge.workflows.play import Game
from judge.workflows.supplied import STDIN

_OWN_WORDS = (b"help", b"quit", b"exit")


@click.command("play")
@options.problem
@options.tool_arguments
@options.test
@options.inputs
@options.seed
@options.protocol
def command(
    problem_name: str,
    tool_arguments: tuple[str, ...],
    globs: tuple[str, ...],
    inputs: tuple[Path, ...],
    seed: int | None,
    protocol: str | None,
) -> int:
    """Be the solution yourself.

    Plays the first test, or the first that --test matches. A typo is explained and costs nothing.
    The hidden data is shown at the end. Another judge's interactor offers neither.
    """
    if inputs and globs:
        raise UsageError("--input replaces the tests, so it cannot go with --test")
    if STDIN in inputs:
        raise UsageError("play reads your queries from stdin, so --input must name a file")
    languages = load_languages()
    problem = load_problem(
        problem_name, languages, protocol, tool_arguments, needs_tests=not inputs
    )
    if inputs:
        test = common.sole_input(problem, inputs, "play")
    else:
        test = select_tests(problem, globs, seed)[0]
    common.warn_if_unseeded(seed, [test])
    print_warnings(problem)
    console = open_console()
    with Pool(1) as pool:
        game = Game(pool, problem, test)
        report.print_rules(console, problem, test, game.position)
        report.print_replies(console, game.position.replies)
        while game.position.ruling is None:
            line = _read_line(report.prompt(game.position))
            if line is None and game.forgives:
                break
            # Where a typo is free the judge is asked first: it may have commands of these names.
            if line != b"" and (game.forgives or line not in _OWN_WORDS):
                report.print_replies(console, game.move(line))
                if not game.position.typo:
                    continue
            if line == b"help":
                report.print_rules(console, problem, test, game.position)
            elif line in _OWN_WORDS:
                break
            elif line:
                report.print_typo(console, game.position.typo)
    report.print_ending(console, game)
    return common.exit_code(game.position.ruling.verdict) if game.position.ruling else 1


def _read_line(prompt: str) -> bytes | None:
    """None at the end of the input."""
    if sys.stdin is None:
        return None
    if not sys.stdin.isatty():
        if not (data := sys.stdin.buffer.readline()):
            return None
        data = data.removeprefix(b"\xef\xbb\xbf").strip()
        click.echo(prompt + printable(data))
        return data
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401 (gives `input` editing and history)
    try:
        return input(prompt).strip().encode(errors="surrogateescape")
    except UnicodeDecodeError as error:
        return error.object.strip()
    except EOFError:
        click.echo()
        return None
