"""Sets up other judges, each in its own venv, on one sort-012 test with the same solution."""

import shutil
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

from tests.benchmarks.timing import Side

INTERACTOR = (Path(__file__).parent / "sides/interactor.py").read_text()
# Pinned, since their commands and settings change from one release to the next.
VERSIONS = {
    "pisek": "2.2.2",
    "problemtools": "1.20260907",
    "online-judge-tools": "11.5.1",
    "bapctools": "2026.10.0",
}

# Both would run Python with PyPy; every side must use the same interpreter.
CPYTHON = """
python3:
    name: Python 3
    priority: 999
    files: '*.py'
    compile: 'python3 -m py_compile {files}'
    run: 'python3 "{mainfile}"'
"""
# It insists on a sample test; an input that two tests share is run once.
PISEK = """
[task]
version=v3
task_type=interactive
[tests]
in_gen=
out_check=judge
out_judge=judge
judge_type=cms-communication
in_format=text
[test00]
in_globs=01.in
[test01]
points=1
in_globs=01.in
[solution_solution]
primary=yes
[run_solution]
time_limit=60
"""
# Its check for updates would go online.
OJ = (
    "from onlinejudge_command import main, update_checking; "
    "update_checking.run = lambda: True; main.main()"
)


def install(home):
    """Once only: `home` keeps the venvs."""
    for name, version in VERSIONS.items():
        if not (home / name).exists():
            subprocess.run([sys.executable, "-m", "venv", home / name], check=True)
            pip = [home / name / "bin/pip", "install", "--quiet"]
            subprocess.run([*pip, f"{name}=={version}", "setuptools"], check=True)


def sides(home, folder, test, solution, validator=None):
    """With a `validator` in C++, only the judges that take a Kattis package."""

    def write(name, text):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)

    name_of_solution, data = f"solution{solution.suffix}", test.read_text()
    code = "#!/usr/bin/env python3\n" * (solution.suffix == ".py") + solution.read_text()
    write("pisek/config", PISEK)
    write("pisek/01.in", data)
    write(f"pisek/{name_of_solution}", code)
    write("pisek/judge.py", INTERACTOR + "on_fifos()\n")
    write("oj.py", INTERACTOR + "on_standard_streams(0, 1)\n")
    for name, version, nested in (("kattis", "2023-07-draft", "v/"), ("bapc", "2025-09", "")):
        uuid = f"uuid: {uuid4()}"
        limits = "limits:\n  time_limit: 60"
        write(
            f"{name}/problem.yaml",
            f"problem_format_version: {version}\ntype: interactive\nname: Sort\n{uuid}\n{limits}\n",
        )
        write(f"{name}/statement/problem.en.tex", "\\problemname{Sort}\n")
        write(f"{name}/data/secret/1.in", data)
        write(f"{name}/data/secret/1.ans", "")
        script = INTERACTOR + "on_standard_streams(42, 43)\n"
        path = f"{name}/output_validator/{nested}v.{'cpp' if validator else 'py'}"
        write(path, validator.read_text() if validator else script)
        write(f"{name}/submissions/accepted/{name_of_solution}", code)
    write("config/problemtools/languages.yaml", CPYTHON)
    write("languages.yaml", CPYTHON)

    def clear_pisek_results():
        shutil.rmtree(folder / "pisek/.pisek", ignore_errors=True)

    oj = [home / "online-judge-tools/bin/python", "-c", OJ, "test-reactive"]
    program = f"python3 {solution}" if solution.suffix == ".py" else folder.parent / "flag"
    every = {
        "pisek": Side(
            [home / "pisek/bin/pisek", "--plain", "test", "solutions", "solution"],
            folder / "pisek",
            before=clear_pisek_results,
        ),
        "problemtools": Side(
            [home / "problemtools/bin/verifyproblem", "kattis", "-p", "submissions"],
            folder,
            env={"XDG_CONFIG_HOME": str(folder / "config")},
            must_print="OK: AC",
        ),
        "online-judge-tools": Side(
            [*oj, "-c", program, f"python3 oj.py {test}"], folder, must_print="AC"
        ),
        "bapctools": Side([home / "bapctools/bin/bt", "run", "-G", "-S"], folder / "bapc"),
    }
    return {name: every[name] for name in ("problemtools", "bapctools")} if validator else every
