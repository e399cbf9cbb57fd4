"""Reads a Hydro folder: its limits, and the programs that judge it."""

import os
from collections.abc import Callable
from pathlib import Path

from judge.engine.jury_programs import JURY_LIMITS, JuryProgram
from judge.engine.jury_solutions import JurySolution
from judge.engine.limits import Limits
from judge.engine.problem import Group, Problem
from judge.engine.referees.base import Referee
from judge.engine.referees.checker import Comparer
from judge.engine.referees.conventions.base import Convention
from judge.engine.referees.conventions.hydro import FrontierCS, Hydro
from judge.engine.referees.conventions.kattis import Kattis
from judge.engine.referees.program import ProgramReferee
from judge.engine.workroom import WorkingFiles
from judge.errors import ProblemError
from judge.files import read_bytes
from judge.formats.hydro.subtasks import LIMIT_KEYS, NAMING_KEYS, Subtasks
from judge.formats.lone import require_a_verdict, with_testlib
from judge.formats.packages.folder import PackageFolder
from judge.formats.packages.programs import program_at
from judge.formats.packages.yamlfile import Map, load_map
from judge.languages.table import Languages
from judge.protocol.checkers import Comparison
from judge.units import MIB, parse_duration, parse_size

_KEYS = (
    "type", "subtasks", "cases", "checker", "checker_type", "interactor", "interactor_type",
    "filename", "multi_pass", "detail", *LIMIT_KEYS,
)  # fmt: skip
_COMPARISONS = {"default": Comparison(lines=True), "strict": Comparison(spaces_matter=True)}


def read_package(folder: Path, config: Path, languages: Languages) -> Problem:
    package = PackageFolder(folder)
    settings = load_map(package, package.root / config.relative_to(folder))
    return _Reader(package, settings, languages).problem()


def _no_solutions(languages: Languages) -> list[JurySolution]:
    """The format has no place for them, so `judge check` checks only the problem."""
    return []


class _Reader:
    def __init__(self, package: PackageFolder, config: Map, languages: Languages) -> None:
        self._package, self._config, self._languages = package, config, languages
        self._subtasks = Subtasks(package, config)

    def problem(self) -> Problem:
        package, config, subtasks = self._package, self._config, self._subtasks
        tests, grading = subtasks.read()
        limits = Limits(
            self._limit("time", parse_duration, 1),
            int(self._limit("memory", parse_size, 256 * MIB)),
        )
        referee = self._referee(limits)
        config.warn_of_others(package, (*_KEYS, *(NAMING_KEYS if subtasks.is_frontier else ())))
        lack = subtasks.lack
        unanswered = [test.input.path for test in tests if test.input.path and not test.answer]
        if referee.needs_answer and unanswered and not lack:
            lack = ProblemError(f"{unanswered[0]}: it has no answer, and there is no checker")
        return Problem(
            package.root.name,
            package.root,
            package.root,
            referee,
            () if lack else tests,
            limits,
            lack=lack,
            grading=None if lack else grading,
            groups=() if lack else tuple(Group(it.name, it.most) for it in grading.groups()[1:]),
            files=self._files(referee),
            read_jury=_no_solutions,
            title=load_map(package, package.root / "problem.yaml").text("title"),
            statement=package.statement("problem_en.md", "problem*.md", "statement.*"),
            format="Hydro (FrontierCS)" if subtasks.is_frontier else "Hydro",
            warnings=tuple(package.warnings),
        )

    def _limit(self, name: str, parse: Callable[[str], float], default: float) -> float:
        """A problem has one limit, so where its tests have several, the largest counts."""

        def parse_as_hydro(value: str) -> float:
            is_bare_time = name == "time" and str(value).isdigit() and int(value) >= 100
            return parse(f"{value}ms" if is_bare_time else value)

        found: dict[float, str] = {}
        for chain in self._subtasks.settings or [(self._config,)]:
            stated = ((it, key) for it in chain for key in (f"{name}_limit", name))
            table, key = next(
                (each for each in stated if each[1] in each[0].values), (chain[-1], name)
            )
            found.setdefault(table.parsed(key, parse_as_hydro, default), table.place(key))
        if len(found) > 1:
            cause = f"the tests' {name} limits differ; each test gets the largest"
            self._package.warn(found[min(found)], cause)
        return max(found)

    def _referee(self, limits: Limits) -> Referee:
        config, is_frontier = self._config, self._subtasks.is_frontier
        if config.number("multi_pass", 1) > 1:
            config.reject("multi_pass", "Hydro's multi-pass problems are not supported")
        testlib = FrontierCS() if is_frontier else Hydro()
        conventions: dict[str, Convention] = {"testlib": testlib, "kattis": Kattis()}
        if config.choice("type", "default", "interactive") == "interactive":
            interactor = self._program("interactor", "interactor.cc")
            if is_frontier:  # its interactors may use four times the solution's memory
                memory = max(JURY_LIMITS.memory, 4 * limits.memory)
                interactor = interactor._replace(limits=JURY_LIMITS._replace(memory=memory))
            self._warn_unless_used("checker", interactor, "the interactor gives the verdict")
            convention = conventions[config.choice("interactor_type", *conventions)]
            return ProgramReferee(convention, interactor)
        has_checker = "checker" in config.values or (is_frontier and self._subtasks.find("chk.cc"))
        kinds = (*conventions, *_COMPARISONS) if has_checker else (*_COMPARISONS, *conventions)
        kind = "testlib" if is_frontier and has_checker else config.choice("checker_type", *kinds)
        checker = self._program("checker", "chk.cc") if kind in conventions else None
        self._warn_unless_used("checker", checker, f"checker_type is {kind}")
        self._warn_unless_used("interactor", checker, "type is not interactive")
        if checker:
            return ProgramReferee(conventions[kind], checkers=(checker,))
        return Comparer(_COMPARISONS[kind])

    def _name_of(self, role: str, default: str = "") -> str:
        config = self._config
        if isinstance(config.values.get(role), dict):
            return config.table(role).text("file", default)
        return config.text(role, default)

    def _warn_unless_used(self, role: str, used: JuryProgram | None, reason: str) -> None:
        name = self._name_of(role)
        if name and not (used and used.source.path.name == Path(name).name):
            self._package.warn(self._config.place(role), f"the {role} is not run, since {reason}")

    def _program(self, role: str, default: str) -> JuryProgram:
        package, name = self._package, self._name_of(role, default)
        path = self._subtasks.find(name)
        if path is None:
            cause = f'there is no file "{name:.80}"' if self._name_of(role) else "none is named"
            self._config.reject(role, f"{role}: {cause}")
        require_a_verdict(path)
        source = program_at(package, path, self._languages, {})._replace(folder=path.parent)
        if b"testlib.h" in read_bytes(path, ProblemError):
            homes = (path.parent, package.root)
            own = [home for home in homes if package.optional(home / "testlib.h")]
            # FrontierCS keeps one for all of its problems, beside `problems/`.
            shared = package.root.parent.parent / "judge" / "include"
            source = with_testlib(source, *own, *([shared] if os.path.isdir(shared) else []))
        return JuryProgram(source, role, package.root)

    def _files(self, referee: Referee) -> WorkingFiles:
        config = self._config
        name = config.text("filename")
        if not name or self._subtasks.is_frontier:  # there it only names the solution's source
            return WorkingFiles()
        if "/" in name or len(name) > 100:
            config.reject("filename", f'filename must be a plain name, got "{name:.40}"')
        if referee.interactive:
            self._package.warn(config.place("filename"), "an interactive problem uses no files")
            return WorkingFiles()
        return WorkingFiles(f"{name}.in", f"{name}.out")
