"""A task's subtasks with their tests, from `subtasks.json` or from an export's `subtasks/`."""

import re
import shlex
from typing import NamedTuple

from judge.engine.sources import Stored, Test
from judge.engine.validators import InputCheck, ProgramValidator
from judge.errors import JudgeError, ProblemError
from judge.formats.packages.folder import PackageFolder
from judge.formats.packages.yamlfile import Map, load_map
from judge.formats.tps.data import DataFile
from judge.formats.tps.programs import Programs
from judge.languages.toolchain import find_toolchain

_SHARED_VALIDATORS = ("global_validators", "subtask_sensitive_validators")


class Contents(NamedTuple):
    points: dict[str, float]  # in order
    tests: list[Test]
    lack: JudgeError | None = None
    validator: ProgramValidator | None = None


def read_sources(package: PackageFolder, programs: Programs) -> Contents:
    described = load_map(package, package.root / "subtasks.json")
    described.warn_of_others(package, ("subtasks", *_SHARED_VALIDATORS))
    listed = described.table("subtasks")
    names = sorted(listed.values, key=lambda name: listed.table(name).number("index", 0))
    tables = {name: listed.table(name) for name in names}
    points = {name: table.number("score", 0, low=0) for name, table in tables.items()}
    validator = _validator(package, programs, described, tables)
    try:
        return Contents(points, DataFile(package, programs, names).read(), None, validator)
    except JudgeError as error:
        return Contents(points, [], error, validator)


def read_export(package: PackageFolder) -> Contents:
    points, places = {}, dict[str, list[str]]()
    for path in package.entries(package.root / "subtasks"):
        described, name = load_map(package, path), re.sub(r"^\d+-", "", path.stem)
        points[name] = described.number("score", 0, low=0)
        for stem in described.strings("testcases"):
            places.setdefault(stem, []).append(name)
    tests, folder = [], package.root / "tests"
    for path in package.entries(folder):
        if path.suffix == ".in":
            places.setdefault(path.stem, [])
    try:
        for stem, names in places.items():
            given, answer = (
                package.checked(folder / f"{stem}.in"),
                package.optional(folder / f"{stem}.out"),
            )
            files = Stored(given), Stored(answer) if answer else None
            group = names[0] if names else ""
            tests.append(Test(f"{group}/{stem}".lstrip("/"), *files, group, tuple(names)))
    except ProblemError as error:
        return Contents(points, [], error)
    return Contents(points, tests)


def _validator(
    package: PackageFolder, programs: Programs, described: Map, tables: dict[str, Map]
) -> ProgramValidator:
    everywhere, sensitive = _SHARED_VALIDATORS
    uses = [(described, everywhere, ""), *((described, sensitive, name) for name in tables)]
    uses += ((table, "validators", name) for name, table in tables.items())
    checks: dict[str, InputCheck] = {}
    is_partial = False
    for table, key, subtask in uses:
        for template in table.strings(key):
            command = template.replace("{subtask}", subtask)
            try:
                check = checks.get(command) or _check(programs, command, subtask)
            except (JudgeError, ValueError) as error:
                package.warn(table.place(key), f"a validator is not run: {error}")
                is_partial = True
                continue
            checks[command] = check._replace(groups=check.groups and (*check.groups, subtask))
    # The samples often go with no constraints of their own, and would then admit anything.
    groups = tuple(name for name, table in tables.items() if table.number("score", 0, low=0))
    return ProgramValidator(
        tuple(checks.values()), trusts_tests=True, is_partial=is_partial, groups=groups
    )


def _check(programs: Programs, command: str, subtask: str) -> InputCheck:
    name, *arguments = shlex.split(command)
    if (path := programs.find("validator", name)) is None:
        raise ValueError(f'validator/ has no "{name:.40}" in a known language')
    program = programs.at(path, "validator")._replace(arguments=tuple(arguments))
    find_toolchain(program.source.language)
    return InputCheck(program, 0, command, groups=(subtask,) if subtask else ())
