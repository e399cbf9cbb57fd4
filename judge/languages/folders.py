"""A build's folder in the cache: written as a draft, then sealed with a record of its contents."""

import os
from pathlib import Path

from judge import cache
from judge.keys import Content, key

_MANIFEST = ".manifest"


def seal(draft: Path, folder: Path) -> None:
    """Moves a finished build into its place in the cache, with a record of its contents."""
    for path in draft.rglob("*"):
        if not path.is_symlink():
            path.chmod(0o700)  # the sandbox keeps a linker from doing this
    (draft / _MANIFEST).unlink(missing_ok=True)
    (draft / _MANIFEST).write_text(_contents(draft))
    for _ in range(2):
        try:
            draft.rename(folder)
        except OSError:
            if is_intact(folder):
                return  # another command built it first
            cache.remove(folder)
        else:
            return
    draft.rename(folder)


def is_intact(folder: Path) -> bool:
    try:
        return (folder / _MANIFEST).read_bytes() == _contents(folder).encode()
    except OSError:
        return False


def built_files(folder: Path) -> dict[str, Path]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != _MANIFEST)
    return {path.relative_to(folder).as_posix(): path for path in paths}


def _contents(folder: Path) -> str:
    files = built_files(folder).items()
    return key([(name, _version(path), os.access(path, os.X_OK)) for name, path in files])


def _version(path: Path) -> object:
    if path.suffix == ".gch":  # reading it would cost a fifth of the build that it serves
        info = path.stat()
        return info.st_size, info.st_mtime_ns
    return Content(path)
