"""`judge doctor`."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from judge import cache
from judge.process import core
from judge.process.sandbox import Protection
from judge.protocol.text import printable
from judge.report.console import say
from judge.report.problems import plain_table
from judge.workflows.doctor import Health

_STYLES = {"works": "green", "limited": "yellow", "missing": "yellow", "broken": "red"}


def print_doctor(
    console: Console, healths: Iterable[Health], protections: Iterable[Protection]
) -> None:
    languages = plain_table("language", "state", "")
    for language, state, detail in healths:
        languages.add_row(printable(language.id), _state(state), printable(detail, multiline=True))
    guards = plain_table("protection", "state", "")
    for name, works, needs in protections:
        guards.add_row(
            name, _state("works" if works else "missing"), ("needs " if not works else "") + needs
        )
    console.print(languages, "", guards, "", sep="\n")
    say(console, ("core   ", "dim"), core.describe())
    configured = cache.configured_root()
    unusable = cache.root() != configured.resolve()
    remark = " (takes no writes, so nothing is kept between runs)" if unusable else ""
    say(console, ("cache  ", "dim"), printable(str(configured)), (remark, "yellow"))


def _state(state: str) -> Text:
    return Text(state, _STYLES.get(state, ""))
