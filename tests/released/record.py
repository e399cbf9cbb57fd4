"""Records a release: `python -m tests.released.record`, once, with that release installed.

First copy the last release's folder to the new version's name, and add files for what is new.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import judge
from tests.released import observe, surface

RUNS = [
    "batch solutions/batch/halves.py",
    "batch solutions/batch/wrong/few.py",
    "interactive solutions/interactive/asks.py",
    "interactive programs/zeros.py --all",
    "interactive programs/unfinished.txt --lang python",
    "lines programs/spaced.py",
    "checked programs/triples.py",
    "checked programs/doubles.py",
    "relay programs/forgets.py",
    "faulty programs/doubles.py",
    "lone/every_annotation.py programs/sums.py",
    *(
        f"{problem} programs/{solution}.py {options}".strip()
        for problem, options in (
            ("lone/testlib_style.py", "--protocol testlib --input lone/t.txt"),
            ("lone/codejam_style.py", "--protocol codejam -- 37"),
            ("packages/guess/output_validator/validate.py", "--input lone/t.txt"),
            ("packages/guess", ""),
        )
        for solution in ("bisects", "counts")
    ),
    *(
        f"packages/{package} programs/{solution}.py"
        for package in ("legacy", "scored", "polygon", "samples")
        for solution in ("doubles", "small")
    ),
]
# The run that makes each, and the queries after which the hidden state is shown.
TRANSCRIPTS = {
    "accepted": ("interactive solutions/interactive/asks.py", 0, 4),
    "bad-query": ("interactive solutions/interactive/wrong/from_zero.py --test three", 2),
    "wrong-answer": ("interactive programs/zeros.py", 1),
    "crash": ("interactive programs/crashes.py", 0),
    "deadlock": ("interactive programs/no_flush.py", 0),
    "bytes": ("interactive programs/bytes.py", 1),
    "two-passes": ("relay programs/forgets.py", 0, 2),
    "judge-error": ("faulty programs/doubles.py",),
    "batch-accepted": ("batch solutions/batch/halves.py",),
    "batch-difference": ("packages/samples programs/small.py",),
    "kattis-interactor": ("packages/guess programs/counts.py",),
    "polygon-checker": ("packages/polygon programs/small.py",),
}
DOCUMENTS = [
    "run batch solutions/batch/wrong/few.py",
    "run interactive programs/no_flush.py",
    "run interactive solutions/interactive/asks.py",
    "check problems/batch problems/interactive solutions --skip-missing-languages",
    "check packages/legacy",
    "stress interactive programs/zeros.py --seed 1",
    "stress interactive solutions/interactive/asks.py --seed 1 --cases 5",
    "stress interactive programs/unfinished.txt --lang python --seed 1",
]


def record(release, here):
    def save(name, value):
        text = json.dumps(value, indent=1, ensure_ascii=False) + "\n"
        (release / f"{name}.json").write_text(text, encoding="utf-8")

    views = ["info batch"]
    for name, (run, *queries) in TRANSCRIPTS.items():
        file = f"transcripts/{name}.transcript"
        (here.path / file).unlink(missing_ok=True)
        here.judge("run", *run.split(), "--transcript", file)
        shutil.copy(here.path / file, release / file)
        views += [f"show {file}", f"show {file} --html page.html"]
        views += [f"show {file} --query {number}" for number in queries]
    save("shown", {view: observe.shown(here, view) for view in views})
    save("runs", {f"run {run}": observe.outcome(here, f"run {run}") for run in RUNS})
    documents = {command: observe.document_fields(here, command) for command in DOCUMENTS}
    save(
        "surface",
        {"commands": surface.commands(), "api": surface.api(here.path), "json": documents},
    )


if __name__ == "__main__":
    release = Path(__file__).with_name(judge.__version__)
    if (release / "surface.json").exists():
        sys.exit(f"{release.name} is recorded already, and must stay as it is")
    here = observe.contest(release, observe.CONTEST)
    try:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["JUDGE_CACHE_DIR"] = cache
            record(release, here)
    finally:
        shutil.rmtree(observe.CONTEST)
