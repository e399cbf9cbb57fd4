"""Source files in a folder that its `main` does not use, which may be others' uploads."""

import re
from pathlib import Path

from judge.errors import UsageError
from judge.languages.program import Source
from judge.languages.reach.bounds import Others
from judge.languages.snapshot import with_snapshot
from judge.languages.sources import has_main, source_at
from judge.languages.table import Languages, by_extension
from judge.process.sandbox import Sandbox
from judge.workflows.check.discovery import files_of, is_no_solution

_ENTRY_POINT = re.compile(rb"\bmain\s*\(")


def unused_sources(folder: Path, languages: Languages) -> list[Path]:
    """Empty for anything but a folder that could be judged as one solution."""
    try:
        is_project = (folder / "Cargo.toml").is_file()
        if is_project or not (folder.is_dir() and has_main(folder, languages)):
            return []
        source = source_at(folder, languages)
        files = [path for path in files_of(folder) if _is_source(path, folder, languages)]
        used = _used(source) if files[1:] else {source.path.resolve()}
        return [path for path in files if path.resolve() not in used]
    except (UsageError, OSError):  # its row gives the reason
        return []


def _is_source(path: Path, folder: Path, languages: Languages) -> bool:
    steps = (each for each in (path, *path.parents) if folder in each.parents)
    is_hidden = any(is_no_solution(each, languages) for each in steps)
    return not is_hidden and by_extension(path, languages) is not None


def _used(source: Source) -> set[Path]:
    is_linked = "{sources}" in source.language.build
    # A second entry point cannot be linked with the first.
    linked = (it for it in source.others if is_linked and not _ENTRY_POINT.search(it.read_bytes()))
    alone = source._replace(others=tuple(linked), folder=None, sandbox=Sandbox())
    snapshot = with_snapshot(alone._replace(finds_libraries=True), Others()).snapshot
    return {path.resolve() for path in snapshot.files} if snapshot else set()
