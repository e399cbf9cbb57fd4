"""Pickles that can be moved into a mirror of the caller's folders, and out of it again."""

import io
import os
import pickle
from pathlib import Path
from typing import Any, NamedTuple

from judge.languages.table import Language
from judge.process.sandbox import Sandbox

_PATH, _TEXT, _UNMOVED = range(3)


class Parcel(NamedTuple):
    data: bytes
    paths: frozenset[str]  # the files and folders that it names, as absolute paths


def pack_job(job: object) -> Parcel:
    packer = _JobPacker(file := io.BytesIO())
    packer.dump(job)
    here = os.getcwd()
    return Parcel(file.getvalue(), frozenset(os.path.join(here, path) for path in packer.paths))


def unpack_job(data: bytes, mirror: str) -> Any:
    """A relative path stays as it is, and holds in the mirror of the caller's current folder."""
    return _Unpacker(data, mirror).load()


def pack_result(result: object, mirror: str) -> bytes:
    """Messages and tracebacks then name the caller's files."""
    _ResultPacker(file := io.BytesIO(), mirror).dump(result)
    return file.getvalue()


def unpack_result(data: bytes) -> Any:
    return _Unpacker(data, "").load()


class _JobPacker(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.paths: set[str] = set()

    def persistent_id(self, value: object) -> tuple[int, bytes] | None:
        if isinstance(value, Path):
            self.paths.add(str(value))
            return _PATH, os.fsencode(value)
        if type(value) is str and value.startswith("/") and value.strip("/"):
            return _TEXT, _encoded(value)  # perhaps a path: in a flag, an argument or a sandbox
        if isinstance(value, Language):
            return _UNMOVED, pickle.dumps(value)  # its tools and libraries are the worker's own
        if isinstance(value, Sandbox):
            self.paths.update(value.readable)
        return None


class _ResultPacker(pickle.Pickler):
    def __init__(self, file: io.BytesIO, mirror: str) -> None:
        super().__init__(file)
        self._mirror = mirror

    def persistent_id(self, value: object) -> tuple[int, bytes] | None:
        if isinstance(value, Path):
            return _PATH, os.fsencode(str(value).replace(self._mirror, ""))
        if type(value) is str and self._mirror in value:
            return _TEXT, _encoded(value.replace(self._mirror, ""))
        return None


class _Unpacker(pickle.Unpickler):
    def __init__(self, data: bytes, mirror: str) -> None:
        super().__init__(io.BytesIO(data))
        self._mirror = mirror

    def persistent_load(self, saved: tuple[int, bytes]) -> object:
        kind, data = saved
        if kind == _PATH:
            return Path(self._mirror * data.startswith(b"/") + os.fsdecode(data))
        if kind == _TEXT:
            text = data.decode(errors="surrogatepass")
            return self._mirror + text if os.path.lexists(self._mirror + text) else text
        return pickle.loads(data)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
