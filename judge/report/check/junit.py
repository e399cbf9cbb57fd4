"""JUnit XML: a suite for each problem, with a case for the problem and one for each solution."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from judge.files import save
from judge.protocol.text import printable
from judge.report.check.wording import remarks
from judge.workflows.check.outcomes import ProblemCheck, SolutionCheck, Status, Tally

_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


class JUnit:
    def __init__(self, target: Path) -> None:
        self._target = target
        self._root = Element("testsuites", name="judge check")
        self._suites: dict[str, Element] = {}

    def add(self, check: ProblemCheck | SolutionCheck) -> None:
        if isinstance(check, ProblemCheck):
            case = self._case(check.name, "the problem", 0)
        else:
            entry, tests = check.entry, check.run.tests if check.run else ()
            time = sum(test.wall_ms for test in tests) / 1000
            case = self._case(entry.problem_name or "solutions", str(entry.path), time)
        said = list(remarks(check))
        errors = [remark for remark in said if remark.level == "error"]
        if errors:
            tag = "failure" if check.status == Status.FAILED else "error"
            result = SubElement(
                case, tag, message=printable(errors[0].message), type=errors[0].title
            )
            result.text = "\n".join(f"{each}\n{each.details}".rstrip() for each in errors)
        elif isinstance(check, SolutionCheck) and check.status != Status.OK:
            SubElement(case, "skipped", message=printable(check.message))
        elif said:
            SubElement(case, "system-out").text = "\n".join(f"warning: {each}" for each in said)

    def finish(self, tally: Tally) -> None:
        for element in (self._root, *self._suites.values()):
            for attribute, tag in _COUNTS.items():
                element.set(attribute, str(sum(1 for _ in element.iter(tag))))
            time = sum(float(case.attrib["time"]) for case in element.iter("testcase"))
            element.set("time", f"{time:.3f}")
        del self._root.attrib["skipped"]  # Jenkins's schema allows it only on a suite
        ElementTree.indent(self._root)
        save(self._target, ElementTree.tostring(self._root, "utf-8", xml_declaration=True))

    def _case(self, suite: str, name: str, time: float) -> Element:
        suite = printable(suite)
        if suite not in self._suites:
            self._suites[suite] = SubElement(self._root, "testsuite", name=suite)
        return SubElement(
            self._suites[suite],
            "testcase",
            classname=suite,
            name=printable(name),
            time=f"{time:.3f}",
        )
