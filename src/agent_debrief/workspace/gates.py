"""Decides whether sessions, or a report, fail a CI job."""

from typing import NamedTuple

from agent_debrief.core import words
from agent_debrief.queries.questions.analysis import Analyses, Finding, Gate
from agent_debrief.queries.questions.sessions import Session
from agent_debrief.queries.rules import finding_rules
from agent_debrief.reports.dated.contents import Report
from agent_debrief.reports.sessions.text import SessionText
from agent_debrief.reports.stats import text
from agent_debrief.reports.stats.metrics import FEWEST_SESSIONS


class FindingGate(NamedTuple):
    strict: bool  # Whether every problem trips it.
    kinds: frozenset[str]

    def is_tripped_by(self, finding: Finding) -> bool:
        is_named = finding.kind in self.kinds and finding.severity == finding_rules()[finding.kind].severity
        return is_named or (self.strict and finding.severity == "problem")

    def tripping(self, result: Analyses) -> list[Finding]:
        return [finding for each in result.sessions for finding in each.findings if self.is_tripped_by(finding)]

    def judge(self, result: Analyses, budget: Gate | None) -> Gate | None:
        """Fails on a finding that trips it, or with the budget. Returns None if nothing was asked of it."""
        if not (self.strict or self.kinds or budget):
            return None
        tripped = len(self.tripping(result))
        reasons = [f"The gate failed on {words.counted(tripped, 'finding')}."] if tripped else []
        if unread := sorted({problem.path for problem in result.ingest_problems if problem.is_unread}):
            files = unread[0] + (f" and {words.counted(len(unread) - 1, 'other file')}" if unread[1:] else "")
            said = [f"The gate cannot pass, as {files} could not be read in full.", *reasons]
            return Gate("undecided", " ".join(said))
        if budget and budget.status == "failed":
            reasons.append(str(budget.explanation))
        return Gate("failed", " ".join(reasons)) if reasons else budget or Gate("passed")


def judge_budget(result: Analyses, max_cost: float) -> Gate:
    """Fails if the sessions together cost more. It is undecided if they may have."""
    sessions = [each.session for each in result.sessions]
    total, budget = round(sum(each.cost_usd or 0 for each in sessions), 9), words.dollars(max_cost)
    unsure = [each for each in sessions if each.cost_usd is None or SessionText(each).is_lower_bound]
    cost = words.dollars(total, lower_bound=bool(unsure))
    if total > max_cost:
        return Gate("failed", f"The cost is {cost}, which is over the budget of {budget}.")
    if unsure:
        return Gate(
            "undecided",
            f"The budget of {budget} cannot be checked: the cost is {cost}, as that of {unsure[0].session_id} is not"
            f" fully known ({SessionText(unsure[0]).cost_source}). {_way_out(unsure[0])}",
        )
    return Gate("passed")


def judge_regression(report: Report) -> Gate:
    """Fails if a rate is clearly worse in the recent period. It is undecided if none can be judged."""
    latest = report.rates.latest
    if latest.judged("worse"):
        return Gate("failed", f"The gate failed: {text.listed(latest, 'worse')} got worse.")
    if latest.verdict == "too little data":
        return Gate(
            "undecided",
            f"Nothing to judge: a rate needs {FEWEST_SESSIONS} sessions in each period, and none has."
            f" {text.periods(report.rates.recent)}",
        )
    if latest.judged("too little data"):
        return Gate("passed", f"The gate passed, but had too little data for {text.listed(latest, 'too little data')}.")
    return Gate("passed")


def _way_out(session: Session) -> str:
    if session.cost_source in (None, "partial"):
        return "If its tokens are recorded, give its model a price in the settings file."
    return "Keep its subagents' files beside it, or give a run's printed output if that ends with the run's own total."
