"""Notes which files a problem's Python code reads, in this process."""

import contextlib
import os
import sys
from collections.abc import Iterator
from importlib.util import source_from_cache
from types import FrameType
from typing import Any

import judge
from judge import reads
from judge.reads import Reads

_OWN_FOLDER = os.path.dirname(judge.__file__)
_STARTS_A_PROGRAM = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork", "os.forkpty")
_LISTS = ("os.listdir", "os.scandir")
_EVENTS = frozenset(
    {"open", "import", "sqlite3.connect", "ctypes.dlopen", *_LISTS, *_STARTS_A_PROGRAM}
)

_real_stat = os.stat
_target: Reads | None = None
_known: set[str] = set()  # the modules that were there before the target's code ran


def charge(target: Reads) -> None:
    """From now on, what an author's code reads is added to `target`."""
    global _target
    if _target is None:
        sys.addaudithook(_hear)
    if target is not _target:
        _forget_imports()
    _target = target
    reads.depend_on(target)
    if reads.is_recording():  # which only a worker is
        os.stat = _stat


@contextlib.contextmanager
def loading(target: Reads) -> Iterator[None]:
    """Leaves nothing behind, since this may be the process of whoever uses the API."""
    charge(target)
    before, os.stat = os.stat, _stat
    try:
        yield
    finally:
        os.stat = before
        _forget_imports()


def file_of(module: str) -> str:
    return str(getattr(sys.modules[module], "__file__", None) or "")


def _forget_imports() -> None:
    """Whoever imports an author's module next must be seen to read it, and as it is then."""
    global _known
    if len(_known) == len(sys.modules):
        return
    new = [name for name in sys.modules.keys() - _known if not name.startswith("_judge_problem_")]
    files = [(name.partition(".")[0], file_of(name)) for name in new]
    own = {
        top
        for top, file in files
        if file in (_target or ()) and is_authors(file) and not reads.is_installed(file) and file
    }
    own -= {top for top, file in files if file.endswith(".so")}  # it cannot be imported twice
    for name in new:
        if name.partition(".")[0] in own:
            del sys.modules[name]
    _known = set(sys.modules)


def _stat(path: Any, **options: Any) -> os.stat_result:
    """`Path.exists` and its kin raise no audit event of their own."""
    _hear("open", (path,))
    return _real_stat(path, **options)


def is_authors(file: str) -> bool:
    return not file.startswith(_OWN_FOLDER + "/") or file.startswith(_OWN_FOLDER + "/bundled/")


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or _target is None or not _is_for_an_author(sys._getframe(1)):
        return
    if event in _STARTS_A_PROGRAM:
        _target[""] = reads.UNKNOWN
        return
    for path in _paths(event, arguments, sys._getframe(1)):
        if path not in _target and reads.is_file_name(path):
            _target[path] = reads.state_of(path)


def _paths(event: str, arguments: tuple[Any, ...], caller: FrameType) -> list[str]:
    name = "." if arguments[0] is None and event in _LISTS else arguments[0]
    if not isinstance(name, str | bytes | os.PathLike):
        return []
    name = os.fsdecode(name)
    if event == "import":
        return _places_of(name)
    path = name if os.path.isabs(name) else os.path.join(os.getcwd(), name)
    if event in _LISTS:
        is_an_import = caller.f_code.co_filename.startswith("<frozen importlib")
        return [] if is_an_import else [os.path.join(path, "")]
    if path.endswith(".pyc"):
        with contextlib.suppress(ValueError):
            path = source_from_cache(path)
    # An installed library counts by its top file alone, which the import has noted.
    is_library = path.endswith(".py") and reads.is_installed(path)
    only_writes = event == "open" and len(arguments) == 3 and arguments[2] & os.O_TRUNC
    return [] if is_library or only_writes else [path]


def _places_of(module: str) -> list[str]:
    """Where the module is or might come to be."""
    parent, _, name = module.rpartition(".")
    search = getattr(sys.modules.get(parent), "__path__", ()) if parent else sys.path
    folders = [os.path.abspath(each) for each in search if isinstance(each, str)]
    if parent or name in sys.stdlib_module_names:
        folders = [each for each in folders if not reads.is_installed(f"{each}/")]
    return [f"{folder}/{name}{end}" for folder in folders for end in (".py", "/__init__.py")]


def _is_for_an_author(frame: FrameType | None) -> bool:
    """Whether the nearest caller that is no library is a problem's code."""
    if frame and frame.f_code is _stat.__code__:
        frame = frame.f_back
    while frame:
        file = frame.f_code.co_filename
        if not is_authors(file):
            return False
        is_bundled = file.startswith(_OWN_FOLDER + "/")
        if is_bundled or not (file.startswith("<") or reads.is_installed(file)):
            return True
        frame = frame.f_back
    return False
