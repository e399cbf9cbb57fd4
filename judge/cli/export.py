from pathlib import Path

import click

from judge.cli import common, options
from judge.formats.locate import load_problem
from judge.languages.table import load_languages
from judge.protocol.text import printable
from judge.report.console import open_console, say, warn
from judge.workflows.export.package import export, short_name


@click.command("export")
@options.problem
@click.option(
    "--format",
    type=click.Choice(["kattis"]),
    default="kattis",
    expose_value=False,
    help="The kind of package.",
)
@click.option(
    "--output",
    type=options.PATH,
    metavar="DIR",
    help="The folder to make. Default: the problem's name in letters and digits.",
)
def command(problem_name: str, output: Path | None) -> None:
    """Write a package for a contest system.

    It holds the tests, the solutions, and validators that need only Python 3.11. Nothing is
    overwritten.
    """
    languages = load_languages()
    problem = load_problem(problem_name, languages)
    for warning in problem.warnings:
        warn(warning)
    target = output or Path(short_name(problem))
    for note in export(problem, languages, target):
        warn(note)
    say(open_console(), f"Wrote {printable(common.problem_word(target))}")
