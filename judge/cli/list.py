import click

from judge.engine.problem import Problem
from judge.errors import JudgeError
from judge.formats.locate import known_problems, read_problem
from judge.languages.table import load_languages
from judge.report.console import open_console
from judge.report.problems import print_list


@click.command("list")
def command() -> None:
    """List the problems that a name reaches.

    These are the ones in the nearest problems/ folder, then the bundled ones.
    """
    languages = load_languages()
    problems: dict[str, Problem | JudgeError] = {}
    for name, path in known_problems().items():
        try:
            problems[name] = read_problem(path, languages)
        except JudgeError as error:
            problems[name] = error
    print_list(open_console(), problems.items())
