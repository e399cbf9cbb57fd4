"""The core's property tests under the sanitizers: `python -m tests.benchmarks.fuzz_core [ROUNDS]`.

A round is 10,000 random examples of each property.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hatch_build import MODULE, SOURCE, compile_core
from tests.support import ROOT

SANITIZE = "-g", "-UNDEBUG", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"


def main(rounds):
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("judge", "tests"):
            shutil.copytree(ROOT / name, Path(folder, name))
        compile_core(ROOT / SOURCE, Path(folder, MODULE), *SANITIZE)
        env = os.environ | {
            "LD_PRELOAD": runtime,
            "ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=16",
            "PYTHONMALLOC": "malloc",  # or Python's own pools would hide an overrun
            "FUZZ_PROFILE": "long",
            "CI": "1",
        }
        tests = "tests/process/test_core.py", "-k", "as_python"
        for _ in range(rounds):
            command = [sys.executable, "-m", "pytest", "-q", "-s", *tests]
            subprocess.run(command, cwd=folder, env=env, check=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
