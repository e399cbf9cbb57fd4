"""Reads a task: its limits, the programs that judge it, and its graders."""

import re
from functools import partial
from pathlib import Path

from judge.engine.generator_programs import borrowed_from
from judge.engine.grading import Grading, lowest_of
from judge.engine.jury_programs import JURY_LIMITS, JuryProgram
from judge.engine.limits import Limits
from judge.engine.problem import Group, Problem
from judge.engine.referees.base import Referee
from judge.engine.referees.checker import Comparer
from judge.engine.referees.conventions.cms import Cms
from judge.engine.referees.program import ProgramReferee
from judge.errors import ProblemError
from judge.formats.graders import graded
from judge.formats.packages.folder import PackageFolder
from judge.formats.packages.yamlfile import load_map
from judge.formats.tps import solutions, subtasks
from judge.formats.tps.programs import Programs
from judge.languages.table import Languages, by_extension
from judge.protocol.checkers import Comparison
from judge.units import MIB

_KEYS = (
    "name", "code", "title", "description", "type", "time_limit", "memory_limit", "num_processes",
    "has_grader", "has_manager", "has_checker", "grader_name", "score_precision", "user_io",
    "cpp_enabled", "java_enabled", "pascal_enabled", "python_enabled", "tps_web_url", "web_url",
    "protocol_version", "task_type", "task_type_params", "feedback_level", "score_mode",
)  # fmt: skip
_COMMUNICATION = "Communication"


def read_task(folder: Path, languages: Languages) -> Problem:
    return _Reader(PackageFolder(folder), languages).problem()


class _Reader:
    def __init__(self, package: PackageFolder, languages: Languages) -> None:
        self._package, self._languages = package, languages
        self._programs = Programs(package, languages)
        self._settings = load_map(package, package.checked(package.root / "problem.json"))
        self._is_export = not package.optional(package.root / "subtasks.json")
        self._grader_folder = "graders" if self._is_export else "grader"
        key = "task_type" if "task_type" in self._settings.values else "type"
        self._type = self._settings.choice(key, "Batch", _COMMUNICATION, "OutputOnly")

    def problem(self) -> Problem:
        package, settings, is_export = self._package, self._settings, self._is_export
        settings.warn_of_others(package, _KEYS)
        referee, graders = self._referee(), self._graders()
        found = (
            subtasks.read_export(package)
            if is_export
            else subtasks.read_sources(package, self._programs)
        )
        groups = self._groups(found)
        members = {group.name: frozenset(group.tests()) for group in groups}
        memory = settings.number("memory_limit", 256 * MIB if is_export else 256, low=1)
        limits = Limits(
            settings.number("time_limit", 1, low=0.001), int(memory * (1 if is_export else MIB))
        )
        problem = Problem(
            package.root.name,
            package.root,
            package.root,
            referee,
            tuple(found.tests),
            limits,
            lack=found.lack,
            grading=Grading("", tuple(groups), most=sum(it.most for it in groups))
            if groups
            else None,
            groups=tuple(Group(group.name, group.most) for group in groups),
            generator_programs=partial(borrowed_from, found.tests),
            validator=found.validator,
            judge_time=max(4 * limits.time, JURY_LIMITS.time),
            graders=graders,
            module=settings.text("code" if is_export else "name"),
            read_jury=partial(solutions.read_solutions, package.root, members),
            title=settings.text("name" if is_export else "title"),
            statement=package.statement("statement/index.md", "statement/*.md"),
            format="TPS export" if is_export else "TPS",
        )
        # A manager that gives the outcome itself has no use for an answer.
        if not referee.interactive or len(referee.programs) > 1:
            model = solutions.model_solution(package, self._languages)
            problem = problem._replace(reference=model and graded(model, problem))
            if model is None and not all(test.answer for test in found.tests):
                cause = "no model_solution can be built here, so the tests have no answers"
                problem = problem._replace(lack=ProblemError(f"{package.root}: {cause}"))
        return problem._replace(warnings=tuple(package.warnings))

    def _groups(self, found: subtasks.Contents) -> list[Grading]:
        digits, groups = int(self._settings.number("score_precision", 2, 0, 9)), []
        for name, points in found.points.items() if found.tests else ():
            if tests := [test for test in found.tests if name in test.counts_for]:
                groups.append(lowest_of(name, tests, points)._replace(digits=digits))
            else:
                self._package.warn(name, "this subtask has no tests, and is left out")
        for name in dict.fromkeys(test.group for test in found.tests if not test.counts_for):
            self._package.warn(name, "no subtask includes this test set, so it earns nothing")
        return groups

    def _has(self, part: str, by_default: bool) -> bool:
        default = ("true", "false") if by_default else ("false", "true")
        return self._settings.choice(f"has_{part}", *default) == "true"

    def _referee(self) -> Referee:
        talks, manager, checker = self._type == _COMMUNICATION, None, None
        if self._has("manager", talks):
            manager = self._program(self._grader_folder, "manager", "interactor")
        # A manager's output is for the checker, if there is one; old tasks do not say so.
        stored = self._programs.find("checker", "checker")
        if self._has("checker", bool(stored) or not (talks or self._is_export)):
            checker = self._program("checker", "checker", "checker")
        elif stored:
            self._package.warn(stored, "not run, since has_checker is false")
        if not (manager or checker):
            return Comparer(Comparison(lines=True))
        convention = Cms(self._processes(), has_checker=bool(checker))
        return ProgramReferee(convention, manager, (checker,) if checker else ())

    def _processes(self) -> int:
        settings = self._settings
        if found := re.search(
            r'num_processes"\s*:\s*"?([1-9]\d?)\b', settings.text("task_type_params")
        ):
            return int(found[1])
        return int(settings.number("num_processes", 1, 1, 64))

    def _program(self, folder: str, name: str, role: str) -> JuryProgram:
        if (path := self._programs.find(folder, name)) is None:
            raise ProblemError(f"{self._package.root / folder}: there is no {name}.cpp")
        return self._programs.at(path, role)

    def _graders(self) -> dict[str, Path]:
        package, folder = self._package, self._package.root / self._grader_folder
        stated = self._settings.text("grader_name")
        names = [stated] if stated else ["grader", "stub"]
        homes = (folder, *package.entries(folder))
        files = [path for home in homes for path in package.entries(home) if path.stem in names]
        kinds = {path: by_extension(path, self._languages) for path in files}
        graders = {kind.family: package.checked(path) for path, kind in kinds.items() if kind}
        is_usual = self._type != "OutputOnly" and (bool(files) or not self._is_export)
        if not self._has("grader", is_usual):
            return {}
        if not graders:
            raise ProblemError(f"{folder}: there is no {names[0]} in a known language")
        return graders
