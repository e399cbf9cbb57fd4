"""`judge list` and `judge info`."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Table

from judge.errors import JudgeError, ProblemError
from judge.files import read_text
from judge.formats.problem import Problem, Recipe, Test
from judge.protocol.text import printable
from judge.report.console import prose, say
from judge.report.run import describe_limits


def plain_table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


def print_list(console: Console, problems: Iterable[tuple[str, Problem | JudgeError]]) -> None:
    table = plain_table("problem", "kind", "limits", "tests", "title")
    for name, problem in problems:
        if isinstance(problem, JudgeError):
            cells = ["broken", "", "", str(problem)]
        else:
            limits = describe_limits(problem.limits)
            cells = [_kind(problem), limits, str(len(problem.tests)), problem.title]
        table.add_row(*map(printable, (name, *cells)))
    console.print(table)


def print_info(console: Console, problem: Problem) -> None:
    if problem.statement is not None:
        _print_statement(
            console, printable(read_text(problem.statement, ProblemError), multiline=True)
        )
        console.print()
    say(
        console,
        (printable(problem.name), "bold"),
        f"  {_kind(problem)}  {printable(str(problem.path))}",
    )
    if problem.credit:
        prose(console, ("Source: ", "dim"), printable(problem.credit))
    say(console, ("Limits: ", "dim"), describe_limits(problem.limits))
    for language, limits in problem.allowances.items():
        say(console, (f"  allowance for {printable(language)}: ", "dim"), describe_limits(limits))
    if problem.groups:
        groups = plain_table("group", "points", "constraints")
        for group in problem.groups:
            groups.add_row(printable(group.name), f"{group.points:g}", printable(group.description))
        console.print()
        console.print(groups)
    tests = plain_table("test", "input")
    for test in problem.tests:
        tests.add_row(printable(test.name), printable(_origin(problem, test)))
    console.print()
    console.print(tests)


def _print_statement(console: Console, text: str) -> None:
    if console.is_terminal:
        from rich.markdown import Markdown

        console.print(Markdown(text, hyperlinks=False), width=min(console.width, 100))
    else:
        say(console, text.rstrip())


def _kind(problem: Problem) -> str:
    return ("interactive" if problem.is_interactive else "batch") + ", scored" * bool(
        problem.groups
    )


def _origin(problem: Problem, test: Test) -> str:
    source = test.input
    if isinstance(source, Recipe):
        arguments = "".join(f", {name}={value}" for name, value in source.arguments.items())
        return f"{source.generator}({source.size}{arguments})"
    if isinstance(source, bytes):
        return ""
    return str(source.relative_to(problem.path) if source.is_relative_to(problem.path) else source)
