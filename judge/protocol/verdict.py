"""The verdict rule: one pure function from recorded facts."""

from enum import StrEnum
from typing import NamedTuple


class Verdict(StrEnum):
    AC = "AC"
    WA = "WA"
    TLE = "TLE"
    ILE = "ILE"
    MLE = "MLE"
    OLE = "OLE"
    RTE = "RTE"
    CE = "CE"
    JE = "JE"
    RAN = "RAN"


CLEAN = (Verdict.AC, Verdict.RAN)  # no failure


TITLES = {
    Verdict.AC: "Accepted",
    Verdict.WA: "Wrong answer",
    Verdict.TLE: "Time limit exceeded",
    Verdict.ILE: "Idleness limit exceeded",
    Verdict.MLE: "Memory limit exceeded",
    Verdict.OLE: "Output limit exceeded",
    Verdict.RTE: "Run-time error",
    Verdict.CE: "Compile error",
    Verdict.JE: "Judge error",
    Verdict.RAN: "Not checked",
}

REASONS: dict[Verdict, tuple[str, ...]] = {
    Verdict.AC: (),
    Verdict.WA: ("wrong-answer", "bad-query", "query-limit", "early-exit", "extra-output"),
    Verdict.TLE: ("cpu-time",),
    Verdict.ILE: ("deadlock", "idle"),
    Verdict.MLE: ("memory-limit",),
    Verdict.OLE: ("output-limit", "file-limit"),
    Verdict.RTE: ("exit-code", "signal", "process-limit"),
    Verdict.CE: ("compile-error",),
    Verdict.JE: ("interactor", "checker", "generator", "reference", "invalid-test", "internal"),
    Verdict.RAN: ("unchecked",),
}
_VERDICT_OF = {reason: verdict for verdict, reasons in REASONS.items() for reason in reasons}


class Finding(NamedTuple):
    reason: str
    message: str


class Facts(NamedTuple):
    """All that went wrong in one test, whatever the order. The fields stand by rank."""

    fault: Finding | None = None  # the problem's code crashed or overran
    excess: Finding | None = None  # a limit was passed before the judge stopped the solution
    rejection: Finding | None = None  # of something that the solution really wrote
    crash: Finding | None = None  # it ended badly by itself
    stall: Finding | None = None  # it stopped making progress
    ending: Finding | None = None  # its output ended too early or went on too long
    doubt: Finding | None = None  # it ended cleanly, but nothing could check it


class Ruling(NamedTuple):
    verdict: Verdict
    reason: str | None
    message: str


def decide(facts: Facts) -> Ruling:
    for finding in facts:
        if finding is not None:
            return Ruling(_VERDICT_OF[finding.reason], finding.reason, finding.message)
    return Ruling(Verdict.AC, None, "")
