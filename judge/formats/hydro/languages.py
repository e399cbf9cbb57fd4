"""Hydro's names for languages. `cc.cc17o2` is a version of `cc`."""

_NAMES = {
    "cc": ("cpp",),
    "py": ("python",),
    "py.py2": ("python2",),
    "py.pypy3": ("pypy", "python"),
    "kt": ("kotlin",),
    "rs": ("rust",),
    "js": ("javascript",),
    "bash": ("shell", "bash"),
    "cs": ("csharp",),
    "hs": ("haskell",),
    "pas": ("pascal",),
    "rb": ("ruby",),
}


def languages_of(code: str) -> tuple[str, ...]:
    """Those that a source for this code may be in here, the nearest first."""
    base = code.partition(".")[0]
    return _NAMES.get(code) or _NAMES.get(base) or (base,)
