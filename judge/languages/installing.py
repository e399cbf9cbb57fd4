"""How to install a tool with this system's package manager."""

import shutil

_COMMANDS = {
    "apt-get": "apt install",
    "dnf": "dnf install",
    "pacman": "pacman -S",
    "apk": "apk add",
    "brew": "brew install",
}
# By the `install` of a language: its package for each manager above, where that has a usable one.
_PACKAGES = {
    "Python 3": ("python3", "python3", "python", "python3", "python"),
    "PyPy 3": ("pypy3", "pypy3", "pypy3", "", "pypy3"),
    "g++": ("g++", "gcc-c++", "gcc", "g++", "gcc"),
    "gcc": ("gcc", "gcc", "gcc", "build-base", "gcc"),
    "a JDK": (
        "default-jdk-headless", "java-latest-openjdk-devel", "jdk-openjdk", "openjdk21", "openjdk",
    ),
    "the Kotlin compiler and a JDK": ("", "", "kotlin", "", "kotlin"),  # Debian's is 1.3
    "Rust": ("rustc", "rust", "rust", "rust", "rust"),
    "Go": ("golang-go", "golang", "go", "go", "go"),
    "Node.js": ("nodejs", "nodejs", "nodejs", "nodejs", "node"),
    "gdb": ("gdb", "gdb", "gdb", "gdb", "gdb"),
}  # fmt: skip
_ELSEWHERE = {
    "PyPy 3": "from pypy.org",
    "the Kotlin compiler and a JDK": "with SDKMAN: sdk install kotlin",
    "Rust": "with rustup",
}


def advice(what: str) -> str:
    """As in `install Go (dnf install golang)`. A text of the user's own gets no command."""
    offers = zip(_COMMANDS.items(), _PACKAGES.get(what, ()), strict=False)
    ways = (f"{run} {name}" for (manager, run), name in offers if name and shutil.which(manager))
    way = next(ways, _ELSEWHERE.get(what))
    return f"install {what} ({way})" if way else f"install {what}"
