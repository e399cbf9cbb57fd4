from pathlib import Path

import click

from judge.cli import common, options
from judge.errors import UsageError
from judge.formats.locate import load_problem
from judge.languages.table import load_languages
from judge.protocol.text import printable
from judge.report.console import open_console, say, warn


@click.command("export")
@options.problem
@click.option(
    "--format",
    type=click.Choice(["kattis", "domjudge", "testing-tool"]),
    default="kattis",
    help="A folder (the default), a zip, or one Python file for contestants.",
)
@click.option(
    "--output",
    type=options.PATH,
    metavar="PATH",
    help="What to make. Default: the problem's name in letters and digits, or testing_tool.py.",
)
@options.strict_limits
@click.option("--attach-tool", is_flag=True, help="Put the testing tool in the package too.")
def command(
    problem_name: str, format: str, output: Path | None, strict_limits: bool, attach_tool: bool
) -> None:
    """Write a package for a contest system, or a testing tool.

    A package holds the tests, the solutions, and validators that need only Python 3.9. Nothing is
    overwritten.
    """
    from judge.workflows.export.formats import default_target, export

    if attach_tool and format == "testing-tool":
        raise UsageError("--attach-tool is for a package: --format kattis or domjudge")
    languages = load_languages()
    problem = load_problem(problem_name, languages)
    for warning in problem.warnings:
        warn(warning)
    target = output or default_target(problem, format)
    for note in export(
        problem, languages, format, target, strict_limits=strict_limits, attach_tool=attach_tool
    ):
        warn(note)
    say(open_console(), f"Wrote {printable(common.problem_word(target))}")
