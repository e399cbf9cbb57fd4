"""The wheel, unpacked outside the checkout, holds all that a user needs."""

import subprocess
import sys
import zipfile

import jedi

import judge
from tests.support import CORRECT, ROOT


def test_the_wheel_runs_on_its_own_and_hides_its_problems(here):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", here.path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = here.path.glob("interactive_judge-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(here.path / "site")
        names = archive.namelist()
    assert {name.partition("/")[0] for name in names if ".dist-info" not in name} == {"judge"}
    assert "judge/py.typed" in names

    interactor = here.path / "site/judge/bundled/problems/sort-012/interactor.py"
    peeks = f"import os\nassert os.path.exists({str(interactor)!r})\n"
    peeks += f"try: open({str(interactor)!r})\nexcept PermissionError: pass\nelse: exit(1)\n"
    here.write("sol.py", peeks + CORRECT)
    here.env["PYTHONPATH"] = str(here.path / "site")
    assert str(here.path / "site/judge/bundled") in here.judge("info", "queue").stdout
    assert here.json("run", "sort-012", "sol.py", "--test", "small")["verdict"] == "AC"


def test_an_editor_completes_every_public_name(tmp_path):
    jedi.settings.cache_directory = str(tmp_path)
    project = jedi.Project(tmp_path, added_sys_path=[str(ROOT)])
    script = jedi.Script(
        "import judge\njudge.", project=project, environment=jedi.InterpreterEnvironment()
    )
    assert {*judge.__all__} <= {each.name for each in script.complete()}
