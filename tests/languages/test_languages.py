import os
import shutil
import subprocess
import sys

import pytest

from judge.languages.table import load_languages
from tests.support import CORRECT, needs, ruling
from tests.support.cases import CORRECT_CPP, CORRECT_JAVA

LANGUAGES = load_languages()
SAYS = '#include <stdio.h>\n{}\nint main(void) {{ printf("%d", VALUE); }}'


@pytest.fixture
def says(here):
    """Judges a file on a problem whose answer is 42."""
    here.write("problems/p/problem.toml", "")
    here.write("problems/p/tests/1.in", "41\n")
    here.write("problems/p/tests/1.ans", "42\n")
    return lambda *arguments: here.json("run", "p", *arguments)


@pytest.mark.parametrize("name", LANGUAGES)
def test_each_language_runs_in_the_sandbox(here, says, name):
    language = LANGUAGES[name]
    path = here.write(f"my code/a b{(*language.extensions, '')[0]}", language.hello)
    path.chmod(0o755)
    run = says(path, *([] if language.extensions or name == "executable" else ["--lang", name]))
    assert (run["verdict"], run["language"]) == ("AC", name), run


def test_online_judge_is_defined(here, says):
    here.write("a.c", SAYS.format("#ifdef ONLINE_JUDGE\n#define VALUE 42\n#endif"))
    assert says("a.c")["verdict"] == "AC"


def test_a_build_is_cached_until_its_source_flags_or_headers_change(here, says):
    here.write("a.c", SAYS.format('#include "my header.h"'))
    here.write("my header.h", "#define VALUE (BASE + 2)")
    here.write("judge.toml", '[languages.c]\nflags = ["-DBASE=40"]')
    here.env["JUDGE_CACHE_DIR"] = str(here.path / "cache")

    def binaries():
        return {path.stat().st_ino for path in here.path.glob("cache/*/builds/*/main")}

    assert says("a.c")["verdict"] == "AC"
    first = binaries()
    assert says("a.c")["verdict"] == "AC" and binaries() == first and len(first) == 1
    here.write("judge.toml", '[languages.c]\nflags = ["-DBASE=41"]')
    assert says("a.c")["verdict"] == "WA"
    here.write("my header.h", "#define VALUE (BASE + 1)")
    assert says("a.c")["verdict"] == "AC"


def test_a_user_adds_a_language(here, says):
    config = '[languages.shell]\r\nextensions = [".sh"]\r\nrun = ["sh", "{source}"]\r\n'
    here.env["XDG_CONFIG_HOME"] = str(here.path / "config")
    here.write("config/judge/config.toml", ("format = 1\r\n" + config).encode("utf-16"))
    here.write("a.sh", "read n; echo $n | cat | tr 1 2")
    assert [says("a.sh")[key] for key in ("verdict", "language")] == ["AC", "shell"]


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        (
            '[languages.python]\ntool = "python9"',
            "needs python9, which is not on the PATH; install",
        ),
        ('[languages.python]\n\nflag = ["-O"]', 'judge.toml:3: unknown key "flag"'),
        ('[languages.python]\nflags = "-O"', "judge.toml:2: flags must be a list"),
        ('[languages.new]\nrun = ["x", "{file}"]', "judge.toml:2: unknown placeholder {file}"),
        ("[languages.new]", 'judge.toml:1: language "new" needs a run command'),
        ("format = 2", "judge.toml:1: this judge reads format 1, not 2"),
        ("[languages\n", "judge.toml:1:"),
    ],
)
def test_a_bad_configuration_is_exit_2(here, config, complaint):
    here.write("judge.toml", config)
    here.write("a.py", "")
    done = here.judge("run", "sort-012", "a.py")
    assert done.returncode == 2
    assert complaint in done.stderr


def test_python_is_the_users_own_past_a_shim_with_its_packages(here, says):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", here.path / "env"], check=True)
    [packages] = here.path.glob("env/lib/*/site-packages")
    (packages / "only_here.py").write_text("VALUE = 42")
    shim = f'#!/bin/sh\necho called >> {here.path}/calls\nexec {here.path}/env/bin/python "$@"'
    here.write("shims/python3", shim).chmod(0o755)
    here.env["PATH"] = f"{here.path}/shims:{os.environ['PATH']}"
    here.write("mine/a.py", "import only_here\nprint(only_here.VALUE)")
    assert [says("mine/a.py")["verdict"] for _ in range(2)] == ["AC", "AC"]
    assert (here.path / "calls").read_text() == "called\n"


def test_an_executable_built_with_a_sanitizer(here):
    needs("g++")
    source = here.write("a.cpp", CORRECT_CPP)
    subprocess.run(["g++", "-w", "-fsanitize=address", source, "-o", here.path / "a"], check=True)
    assert here.json("run", "sort-012", "a", "--test", "sample/1")["verdict"] == "AC"


def test_sanitize_finds_the_line(here):
    code = "#include <stdlib.h>\nint main(int n, char **v) {\n return ((char *)malloc(2))[n + 1]; }"
    test = here.solve(code, "--sanitize", name="a.c")
    assert test["verdict"] == "RTE"
    assert "a.c:3" in test["stderr"]


@pytest.mark.parametrize(
    ("name", "code", "encoding"),
    [
        ("a.py", CORRECT, "utf-16"),
        ("a.py", CORRECT, "utf-8-sig"),
        ("a.cpp", CORRECT_CPP, "utf-16"),
        ("Flag.java", "package my.code;" + CORRECT_JAVA, "utf-8-sig"),
    ],
)
def test_a_source_as_windows_saves_it(here, name, code, encoding):
    assert ruling(here.solve(code.replace("\n", "\r\n").encode(encoding), name=name)) == "AC"


def test_a_solution_may_be_a_folder(here, says):
    here.write("sol/main.c", SAYS.format("extern int VALUE;"))
    here.write("sol/value.c", "int VALUE = 42;")
    assert says("sol")["verdict"] == "AC"


def test_doctor_tells_working_from_missing_and_broken(here):
    absent = [name for name in LANGUAGES if name not in ("python", "executable")]
    config = "".join(f'[languages.{name}]\ntool = "absent"\n' for name in absent)
    here.write(
        "judge.toml", config + f'[languages.odd]\nrun = ["{shutil.which("true")}"]\nhello = "x"'
    )
    done = here.judge("doctor")
    out = " ".join(done.stdout.split())
    assert "python works" in out and "cpp missing install g++" in out and "odd broken" in out
    assert "file access works" in out
    assert done.returncode == 3
