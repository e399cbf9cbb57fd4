"""Java's rules about file names and entry points, so that a solution need not follow them."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

_NOISE = re.compile(
    rb'//[^\n]*|/\*.*?\*/|"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'',
    re.DOTALL,
)
_LANDMARK = re.compile(
    rb"[{}]|\bvoid\s+main\s*\("
    rb"|\bpublic\s+(?:\w+\s+)*?(?:class|enum|interface|record)\s+([\w$\x80-\xff]+)"
)
_CONSTANT_SIZES = {7: 2, 8: 2, 16: 2, 19: 2, 20: 2, 15: 3, 5: 8, 6: 8}  # by tag; the rest have 4
_TEXT, _PRIVATE, _STATIC = 1, 0x2, 0x8
_WITH_ARGUMENTS = b"([Ljava/lang/String;)V"


def file_name(path: Path, text: bytes) -> str:
    """The name under which javac takes the file."""
    depth, public = 0, []
    for found in _LANDMARK.finditer(_NOISE.sub(b" ", text)):
        if found[0] in b"{}":
            depth += 1 if found[0] == b"{" else -1
        elif depth == 0 and found[1]:
            public.append(found[1].decode(errors="replace"))
        elif depth == 0:
            # A bare `main` makes the file a class of its own name, which may be no keyword.
            stem = re.sub(r"[^A-Za-z0-9]", "_", path.stem)
            return f"{stem}.java" if stem[0].isupper() else f"_{stem}.java"
    if public:
        return f"{public[0]}.java"
    return path.name if path.suffix == ".java" else "Main.java"


def main_class(folder: Path, preferred: str, *, static_only: bool = False) -> str | None:
    """The compiled class that declares `main`. `preferred` is the stem of the entry point."""
    ranked = []
    for name, code in _classes(folder):
        short = name.rpartition(".")[2]
        for flags, signature in _mains(code):
            classic = bool(flags & _STATIC) and signature == _WITH_ARGUMENTS
            if not flags & _PRIVATE and (classic or not static_only):
                named = short == preferred or short.lower() == f"{preferred.lower()}kt"
                ranked.append((not classic, not named, short != "Main", "$" in short, name))
    return min(ranked)[-1] if ranked else None


def _classes(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in folder.rglob("*.class"):
        yield ".".join(path.relative_to(folder).with_suffix("").parts), path.read_bytes()
    for path in folder.glob("*.jar"):
        import zipfile

        with zipfile.ZipFile(path) as jar:
            for name in jar.namelist():
                if name.endswith(".class") and not name.startswith(("kotlin/", "META-INF/")):
                    yield name.removesuffix(".class").replace("/", "."), jar.read(name)


def _mains(code: bytes) -> Iterator[tuple[int, bytes]]:
    """The access flags and the signature of each `main` in a class file that could start it."""
    if b"\x01\x00\x04main" not in code:
        return
    stream = io.BytesIO(code[8:])

    def number(size: int = 2) -> int:
        return int.from_bytes(stream.read(size))

    texts, places = {}, iter(range(1, number()))
    for place in places:
        tag = number(1)
        texts[place] = stream.read(number() if tag == _TEXT else _CONSTANT_SIZES.get(tag, 4))
        if _CONSTANT_SIZES.get(tag) == 8:
            next(places, None)  # a long or a double takes two
    stream.read(6)
    stream.read(2 * number())  # the interfaces
    for _ in ("fields", "methods"):
        for _member in range(number()):
            flags, name, signature = number(), texts.get(number()), texts.get(number(), b"")
            for _attribute in range(number()):
                stream.read(2)
                stream.read(number(4))
            if name == b"main" and signature in (_WITH_ARGUMENTS, b"()V"):
                yield flags, signature
