"""Compiles the optional core. Where that fails, the install goes on and judge runs in Python."""

import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE = "judge/process/_core.c"
MODULE = f"judge/process/_core{sysconfig.get_config_var('EXT_SUFFIX')}"


def compile_core(source: Path, target: Path, *flags: str) -> None:
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc"
    link = ["-bundle", "-undefined", "dynamic_lookup"] if sys.platform == "darwin" else ["-shared"]
    headers = f"-I{sysconfig.get_path('include')}"
    command = [*shlex.split(compiler), "-O2", "-fPIC", "-DNDEBUG", *link, headers, *flags]
    subprocess.run([*command, source, "-o", target], check=True)


class Hook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        self._folder = tempfile.TemporaryDirectory()
        target = Path(self.root if version == "editable" else self._folder.name, MODULE)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        try:
            compile_core(Path(self.root, SOURCE), target)
        except (OSError, subprocess.CalledProcessError) as error:
            self.app.display_warning(f"judge is installed without its compiled core: {error}")
            return
        if version != "editable":
            build_data["force_include"][str(target)] = MODULE
            build_data.update(infer_tag=True, pure_python=False)

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        self._folder.cleanup()
