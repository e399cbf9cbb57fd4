"""The only path from a test to its facts."""

from typing import NamedTuple

from judge.engine import findings
from judge.engine.faults import Fault
from judge.engine.referees.base import Match, Opinion, Referee
from judge.engine.workroom import Unwritten
from judge.protocol.rejections import Halted, WrongAnswer
from judge.protocol.verdict import Facts, Finding, Verdict, decide


class Outcome(NamedTuple):
    facts: Facts
    opinion: Opinion | None = None  # if the referee accepted
    rejection: WrongAnswer | None = None
    fault: Fault | None = None

    @property
    def halted(self) -> bool:
        """The solution's side gave up before the referee had decided."""
        return not (self.opinion or self.rejection or self.fault)


def run_test(referee: Referee, match: Match) -> Outcome:
    """For workers only. Raises the Fault of a problem that fails before any copy has started."""
    opinion = rejection = fault = None
    copies, facts = match.solutions.copies, Facts()
    try:
        if (opinion := _opinion(referee, match)).doubt:
            facts = Facts(doubt=Finding("unchecked", opinion.doubt))
    except WrongAnswer as error:
        rejection, facts = error, findings.of_rejection(error)
    except Fault as error:
        if not copies:
            raise
        fault = error
    except Halted:
        pass
    # What the solution does after this cannot matter, unless its output had simply ended.
    settled = (objection := rejection or fault) is not None and not objection.cut_short
    # The others are not shown the end of their input, which might crash them too.
    at_fault = None if opinion else match.solutions.in_turn
    for copy in copies:
        (copy.stop if settled or at_fault not in (None, copy) else copy.wait)()
    facts = findings.merged(facts, *(copy.facts for copy in copies))
    # An interactor that chokes on the end of the output is not why a failed solution ended it.
    if fault and (settled or not any(facts)):
        facts = facts._replace(fault=fault.finding)
    if match.pass_number and decide(facts).verdict != Verdict.RAN:
        prefix = f"pass {match.pass_number}: "
        facts = Facts(*(each and Finding(each.reason, prefix + each.message) for each in facts))
    return Outcome(facts, opinion, rejection, fault if facts.fault else None)


def _opinion(referee: Referee, match: Match) -> Opinion:
    """The referee speaks first, since it can say what the missing file should have held."""
    opinion = referee.judge(match)
    if isinstance(match.output, Unwritten) and not opinion.doubt:
        raise WrongAnswer("the solution did not create its output file")
    return opinion
