"""Finds a library or a grader that a solution lacks, and names the option that supplies it."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from judge.languages.cargo import cargo_advice
from judge.languages.dependencies import text_of
from judge.languages.program import Source

_LEVELS = 3  # of folders above the solution that are searched
_REFUSED = re.compile(
    r"""(?m)(?:Permission denied:?|EACCES: permission denied, \w+) '([^'\n]+)'"""
    r"""|(?:error: (?:couldn't read )?|open )`?([^:`\n]+)`?: [Pp]ermission denied"""
    r"""|Cannot find module '(\.\.?/[^'\n]+)'"""
)
# What a tool says of a name that it cannot find, and the files that would bear that name.
_MISSING = {
    "cpp": (r"error: '?([^:'\n]+)(?:: No such file|' file not found)", ("{}",)),
    "python": (r"No module named '([\w.]+)'", ("{}.py", "{}/*.py", "{}.*.so")),
    "javascript": (r"Cannot find module '(\w[^'\n]*)'", ("{}.js", "{}/index.js")),
    "java": (
        r"package ([\w.]+) does not exist|symbol: +(?:class|variable) ([A-Z]\w*)",
        ("{}.java", "{}.class", "{}/*.java", "{}/*.class"),
    ),
    "go": (r'cannot find package "(\w[^"\n]*)"', ("src/{}/*.go",)),
}
_VARIABLES = ("PYTHONPATH", "CLASSPATH", "NODE_PATH", "GOPATH")
_NO_CRATE = re.compile(r"E043[23]|E0463|can't find crate|cannot find macro")
_MAIN = re.compile(rb"\bmain\s*\(")
_PYTHON_ACTS = re.compile(rb"\b(?:input|print|open)\s*\(|\bstd(?:in|out)\b|__main__")
_NO_MAIN = re.compile(r"\b_?main\b|No such file|file not found")  # the grader's header, that is
_MAIN_TWICE = re.compile(r"multiple definition of .main'|duplicate symbol '?_?main|main redeclared")
_GRADER_FOLDERS = ("", "grader*/", "grader*/*/", "public/*/", "attachments/", "cpp/")


def library_hints(source: Source, text: str, *, has_acted: bool) -> Iterator[str]:
    """`text` is what the compiler or the failed solution wrote."""
    if source.language.family == "rust" and _NO_CRATE.search(text):
        yield from filter(None, [cargo_advice(source.path)])
    if source.grader and _MAIN_TWICE.search(text):
        yield f"{source.grader.name} has the main function, so the solution must have none."
    if not source.takes_options:
        return
    # The source alone does not show that there is no main: a header or a module may hold it.
    never_began = not has_acted and (not text.strip() or _NO_MAIN.search(text))
    if never_began and not source.grader and (grader := _grader_for(source)):
        yield f"The solution has no main, and a grader lies near. Add: --grader {_shown(grader)}"
    elif found := _refused(source, text) or _missing(source, text):
        file, folder = found
        yield f"The solution needs {_shown(file)}. Add: -I {_shown(folder)}"
    elif source.language.family in ("c", "cpp") and (name := re.search(_MISSING["cpp"][0], text)):
        yield f"No folder near the solution holds {name[1]}. Name the one that does with -I DIR."


def _grader_for(source: Source) -> Path | None:
    language = source.language
    starts = _PYTHON_ACTS if language.family == "python" else _MAIN
    if language.family in ("executable", "javascript") or source.overlay:
        return None
    files = (source.path, *source.others)
    comments = rb"#[^\n]*" if language.family == "python" else rb"(?s)//[^\n]*|/\*.*?\*/"
    if any(starts.search(re.sub(comments, b"", text_of(str(path)))) for path in files):
        return None
    home, kinds = source.path.absolute().parent, (source.path.suffix, *language.extensions)
    for folder in (home, home.parent, Path.cwd()):
        for below in _GRADER_FOLDERS:
            for name in ("*[Gg]rader*", "[Ss]tub*"):
                for path in sorted(folder.glob(below + name)):
                    if path.suffix in kinds and starts.search(text_of(str(path))):
                        return path
    return None


def _refused(source: Source, text: str) -> tuple[Path, Path] | None:
    """Code that the sandbox kept from it. The problem's own files stay out of reach."""
    kinds = (source.path.suffix, *source.language.extensions, ".h", ".hpp", "")
    for found in _REFUSED.finditer(text) if source.sandbox else ():
        name = found[1] or found[2] or found[3]
        if name.startswith(str(source.path.parent)):  # as messages show the solution's own path
            name = os.path.abspath(name)
        for ending in ("", source.path.suffix):
            path = Path(os.path.realpath(source.path.absolute().parent / (name + ending)))
            is_code = path.suffix in kinds and (path.suffix or found[2]) and os.path.isfile(path)
            if is_code and not _is_hidden(source, path):
                return path, path.parent
    return None


def _missing(source: Source, text: str) -> tuple[Path, Path] | None:
    family = source.language.family
    if (rule := _MISSING.get("cpp" if family == "c" else family)) is None:
        return None
    said = (found[found.lastindex or 0] for found in re.finditer(rule[0], text))
    for name in list(dict.fromkeys(said))[:3]:
        name = name.replace(".", "/") if family in ("python", "java") else name
        for folder in _folders_near(source):
            for form in rule[1]:
                files = glob.glob(form.format(glob.escape(name)), root_dir=folder)
                for path in (folder / file for file in sorted(files)):
                    if os.path.isfile(path) and not _is_hidden(source, path):
                        return path, folder
    return None


def _folders_near(source: Source) -> Iterator[Path]:
    for variable in _VARIABLES:
        yield from (
            Path(name).absolute() for name in os.environ.get(variable, "").split(":") if name
        )
    home = source.path.absolute().parent
    above = [each for each in (home, *home.parents)[: _LEVELS + 1] if len(each.parts) > 2]
    for folder in dict.fromkeys((*above, Path.cwd())):
        yield folder
        for pattern in ("*/", "*/include/", "*/src/", "lib*/*/"):
            yield from (folder / name for name in sorted(glob.glob(pattern, root_dir=folder))[:500])


def _is_hidden(source: Source, path: Path) -> bool:
    hidden = source.sandbox.hidden if source.sandbox else ()
    return any(map(path.resolve().is_relative_to, hidden))


def _shown(path: Path) -> str:
    relative = os.path.relpath(path)
    name = str(path) if relative.startswith("../../../") else relative
    return shlex.quote(f"./{name}" if name.startswith("-") else name)
