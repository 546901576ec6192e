"""The tools that ask for, save and sum up people's reviews. Their docstrings are what a model reads."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from agent_debrief.core.words import joined
from agent_debrief.mcp_tools.results import Budget, RatingLink, Recorded, Summary
from agent_debrief.pipeline.reviews.cards import Card, RatedCard
from agent_debrief.pipeline.reviews.links import LIFETIME_SECONDS, Pending
from agent_debrief.review_server import daemon
from agent_debrief.review_server.hosting import Host
from agent_debrief.workspace import Workspace, reviews
from agent_debrief.workspace.sessions import locate

_SCOPE = "local only: the link works on this computer, and the review stays on it"


class JobFilter(Struct, forbid_unknown_fields=True):
    job_type: Annotated[Annotated[str, Meta(max_length=100)] | None, Meta(description="Only this job type.")] = None


class ReviewTools:
    def __init__(self, workspace: Workspace, host: Host) -> None:
        self._workspace, self._host = workspace, host

    def request_rating(self, given: Card) -> RatingLink:
        """Make a link at which the person can rate a job; show them `rating_url`. This saves no rating.

        The same `review_id` again replaces the card and refreshes its links. With a `session_id`, the card also shows
        that session's measurements; analyze_session with no arguments tells you your own.
        """
        found = locate(self._workspace, given.session_id) if given.session_id else None
        if found:
            given.session_id = found.session_id
        pending = Pending(given, found.path if found else None)
        url, doubt = daemon.new_link(self._workspace.store, pending, self._host.serve_on)
        note = joined(" ", not found and _missing(given), doubt) or None
        return RatingLink("ready", given.review_id, url, LIFETIME_SECONDS, _SCOPE, note)

    def record_review(self, given: RatedCard) -> Recorded:
        """Save a person's review of a job. Pass only the answer and the ratings that the person actually gave.

        Never infer or invent them: if any is missing, use request_rating. A saved review cannot be changed; saving the
        same one again is harmless.
        """
        store, (status, saved) = self._workspace.store, reviews.save(self._workspace, given)
        note = None if saved.measurements else _missing(saved)
        return Recorded(status, saved.review_id, saved.recorded_at, str(store.ledger_path), saved.scope, note)

    def review_summary(self, given: JobFilter) -> Summary:
        """Sum up the reviews saved on this computer: count, completion rate and mean ratings, by job type.

        Beside them stand the linked sessions' measurements, and how often the job got done with each kind of finding
        and without it. These are local judgments, not a benchmark.
        """
        summary = reviews.summary_of(self._workspace.under([]), given.job_type)
        budget = Budget()
        summary = msgspec.structs.replace(summary, by_job_type=budget.fit("job_types", summary.by_job_type, 6000))
        return Summary(**msgspec.structs.asdict(summary), left_out=budget.left_out)


def _missing(card: Card) -> str | None:
    return card.session_id and f"No session {card.session_id} was found, so there are no measurements."
