"""Runs what docs/authoring.md, docs/api.md and docs/stress.md show."""

import re
import subprocess
import sys

from tests.support import ROOT

DOCS = ROOT / "docs"


def blocks(page):
    """The language, the label and the text of each fenced block."""
    return re.findall(r"(?ms)^```(\w+) ?(\S*)\n(.*?)^```$", (DOCS / page).read_text())


def test_the_tutorial_can_be_followed(here):
    for language, label, text in blocks("authoring.md"):
        if label.startswith("file="):
            here.write(label.removeprefix("file="), text)
        for line in text.splitlines() if language == "sh" else ():
            command, _, code = line.partition("# exits with ")
            program, *arguments = command.split()
            if program == "rm":
                (here.path / arguments[0]).unlink()
                continue
            done = here.judge(*arguments)
            assert done.returncode == int(code or 0), (line, done.stdout, done.stderr)
    assert (here.path / "problems/maximum/tests/stress/1.in").read_text() == "2\n1 2\n"


def test_the_examples_are_shown_as_they_are_stored():
    shown = {label: text for _, label, text in blocks("authoring.md") if "example=" in label}
    assert len(shown) == 10
    for label, text in shown.items():
        assert text == (DOCS / "examples/problems" / label.removeprefix("example=")).read_text()


def test_the_examples_pass_check(here):
    checked = here.json("check", DOCS / "examples")
    assert (checked["exit"], len(checked["solutions"])) == (0, 18)
    assert [each["warnings"] for each in checked["problems"]] == [[]] * 7
    for path in DOCS.glob("examples/problems/*/interactor.py"):
        assert path.read_text().count("\n") < 50


def test_the_api_page_runs():
    code = "\n".join(text for language, _, text in blocks("api.md") if language == "python")
    assert "judge.run(" in code and "simulate(" in code
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_stress_page_shows_the_real_output(here):
    command, _, output = blocks("stress.md")[0][2].partition("\n")
    here.path = ROOT
    assert here.judge(*command.split()[2:]).stdout == output


def test_authors_code_passes_strict_type_checks(here):
    files = [
        *ROOT.glob("problems/*/*.py"),
        *DOCS.glob("examples/problems/*/*.py"),
        *ROOT.glob("judge/templates/*/problems/*.py"),
    ]
    texts = [path.read_text() for path in files]
    for page in ("authoring.md", "api.md", "stress.md"):
        texts += [text for language, _, text in blocks(page) if language == "python"]
    # The last one is the control: with no types to go by, its "ignore" would be unused.
    texts.append("import judge\njudge.Reader().int('1')  # type: ignore[arg-type]\n")
    names = [here.write(f"author_{number}.py", text) for number, text in enumerate(texts)]
    options = "--strict", "--follow-imports=silent", "--config-file=", f"--cache-dir={here.path}"
    command = [sys.executable, "-m", "mypy", *options, *names]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
