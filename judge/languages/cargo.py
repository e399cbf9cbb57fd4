"""Cargo projects, which only cargo can build."""

import contextlib
import os
import shlex
import tomllib
from pathlib import Path


def cargo_advice(path: Path) -> str:
    """How to judge the project that holds this file or folder. Empty if there is none."""
    path = path.absolute()
    root = next(
        (each for each in (path, *path.parents) if os.path.isfile(each / "Cargo.toml")), None
    )
    if root is None:
        return ""
    manifest, name = root / "Cargo.toml", "NAME"
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        described = tomllib.loads(manifest.read_text())
        binaries = {root / each.get("path", ""): each["name"] for each in described.get("bin", ())}
        if path in binaries or path.parent.name == "bin":
            name = binaries.get(path, path.stem)
        elif os.path.isfile(root / "src/main.rs"):
            name = described["package"]["name"]
    target = os.path.relpath(root / "target")
    build = ["cargo", "build", "--release", "--manifest-path", os.path.relpath(manifest)]
    return (
        "judge builds Rust with rustc alone, and this is a Cargo project. Run "
        f"`{shlex.join([*build, '--target-dir', target])}`, and give "
        f"{shlex.quote(f'{target}/release/{name}')} as the solution."
    )
