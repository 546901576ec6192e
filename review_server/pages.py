"""The pages of `debrief serve`. Their token lives in this process alone, and ends with it."""

import secrets
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from agent_debrief.core.words import short_names
from agent_debrief.pipeline.readers import PACKAGES
from agent_debrief.pipeline.reviews.cards import Card
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.reviews.links import Pending
from agent_debrief.queries.questions import reviews, sessions
from agent_debrief.queries.questions.story import StoryRows
from agent_debrief.queries.rules import finding_rules
from agent_debrief.reports.dated.contents import Coverage
from agent_debrief.reports.fixes.document import FixesText
from agent_debrief.reports.reviews.document import SummaryText
from agent_debrief.review_server.forms import Forms, json_object
from agent_debrief.review_server.rendering import render
from agent_debrief.review_server.session_page import session_values
from agent_debrief.workspace import Workspace
from agent_debrief.workspace.browsing import Browser, Snapshot
from agent_debrief.workspace.reviews import covered_in
from agent_debrief.workspace.sessions import locate, rows_of

_REVIEWS_A_PAGE, _SESSIONS_A_PAGE = 25, 50


class Slice(NamedTuple):
    rows: Sequence[Any]
    page: int
    pages: int
    total: int


class Pages:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._ledger, self._browser = workspace, Ledger(workspace.store), Browser(workspace)
        self._token = secrets.token_urlsafe(24)
        self.home = f"/pages/{self._token}/"

    def routes(self) -> list[BaseRoute]:
        lists = {
            "": ("overview.html", self._overview),
            "fixes/": ("fixes.html", self._fixes),
            "trends/": ("weeks.html", lambda _, snapshot: {"page": snapshot.page}),
            "sessions/": ("sessions.html", self._sessions),
            "waiting/": ("queue.html", self._queue),
            "history/": ("history.html", self._history),
        }
        return [
            *(Route(f"/pages/{{token}}/{path}", self._page(*page)) for path, page in lists.items()),
            Route("/pages/{token}/review/", self._review),
            Route("/pages/{token}/api/withdraw", self._withdraw, methods=["POST"]),
            Route("/pages/{token}/sessions/{session_id:path}/api/submit", self._submit, methods=["POST"]),
            Route("/pages/{token}/sessions/{session_id:path}/", self._session),
        ]

    def _page(
        self, template: str, values: Callable[[Request, Snapshot], dict[str, Any]]
    ) -> Callable[[Request], Response]:
        def page(request: Request) -> Response:
            self._admit(request)
            with self._browser.snapshot() as snapshot:
                own, notices = values(request, snapshot), snapshot.notices
            if (scope := self._workspace.scope).is_narrowed:
                notices.append(f"Filtered when the server started: {Coverage.of(scope)}.")
            return self._render(template, **own, notices=notices, is_filtered=scope.is_narrowed)

        return page

    def _overview(self, request: Request, snapshot: Snapshot) -> dict[str, Any]:
        return {"page": snapshot.page, **self._queue(request, snapshot)}

    def _fixes(self, request: Request, snapshot: Snapshot) -> dict[str, Any]:
        repository, names = request.query_params.get("repository"), {row.repository for row in snapshot.recurring.rows}
        repositories = {name: short for name, short in sorted(short_names(names).items(), key=itemgetter(1)) if name}
        found = FixesText(snapshot.fixes(repository), self._workspace.store_flags)
        return {"found": found, "repository": repository, "repositories": repositories}

    def _sessions(self, request: Request, snapshot: Snapshot) -> dict[str, Any]:
        # A link to a runtime still opens once its last session is forgotten.
        linked = {request.query_params.get("runtime", "")}.intersection(PACKAGES)
        choices = {
            "finding": ("", sessions.FLAGGED, *finding_rules()),
            "runtime": ("", *sorted(linked.union(sessions.runtimes(snapshot.database)))),
            "sort": sessions.SESSION_SORTS,
        }
        asked = {name: request.query_params.get(name, options[0]) for name, options in choices.items()}
        if wrong := [name for name in choices if asked[name] not in choices[name]]:
            raise HTTPException(400, f"The {wrong[0]} must be one of {', '.join(filter(None, choices[wrong[0]]))}.")
        asked["q"] = request.query_params.get("q", "")
        found = sessions.search(
            snapshot.database,
            asked["q"],
            finding=asked["finding"] or None,
            runtime=asked["runtime"] or None,
            sort=asked["sort"],
        )
        return {"listed": _slice(request, found, _SESSIONS_A_PAGE), "asked": asked, "choices": choices}

    def _queue(self, _request: Request, snapshot: Snapshot) -> dict[str, Any]:
        closed, skipped = self._ledger.closed_sessions(), self._ledger.closed_sessions(unrated=True)
        return {"queue": reviews.queue(snapshot.database, closed, skipped)}

    def _history(self, request: Request, snapshot: Snapshot) -> dict[str, Any]:
        saved = self._ledger.reviews()
        listed = _slice(request, covered_in(snapshot.database, saved), _REVIEWS_A_PAGE)
        projects = short_names(each.measurements.project for each in listed.rows if each.measurements)
        summary = SummaryText(reviews.summarize(snapshot.database))
        return {"text": summary, "listed": listed, "projects": projects, "saved": len(saved)}

    def _session(self, request: Request) -> Response:
        self._admit(request)
        session_id = request.path_params["session_id"]
        rows, saved = self._rows(session_id), self._ledger.of_sessions([session_id])
        if not (rows or saved):
            raise HTTPException(404, "There is no such session.")
        return self._render(
            "session.html",
            card=saved[0] if saved else Card.of_session(session_id),
            reviews=saved,
            is_skipped=not saved and session_id in self._ledger.closed_sessions(),
            **session_values(request, rows, self._workspace.settings),
        )

    def _review(self, request: Request) -> Response:
        self._admit(request)
        if not (review := self._ledger.review(request.query_params.get("id", ""))):
            raise HTTPException(404, "There is no such review. It may have been withdrawn.")
        others = [each for each in self._ledger.of_sessions([review.session_id or ""]) if each != review]
        rows = self._rows(review.session_id) if review.session_id else None
        story = session_values(request, rows, self._workspace.settings)
        return self._render("session.html", card=review, reviews=[review, *others], is_skipped=False, **story)

    def _rows(self, session_id: str) -> StoryRows | None:
        rows = rows_of(self._workspace, session_id)
        return rows if rows and rows.analysis.session_id == session_id else None

    async def _submit(self, request: Request) -> Response:
        return await Forms(self._workspace).take_answer(request, await run_in_threadpool(self._pending, request))

    async def _withdraw(self, request: Request) -> Response:
        """Withdraws a review, or undoes a skip. A caller's card gets a new link, so that it can be rated again."""
        self._admit(request)
        asked = await json_object(request)
        name = asked.get("review_id", asked.get("session_id"))
        if len(asked) != 1 or not isinstance(name, str):
            raise HTTPException(400, "Send either the `review_id` to withdraw, or the `session_id` of a skip.")
        if "session_id" in asked:
            await run_in_threadpool(self._ledger.undo_skip, name)
            return JSONResponse({"status": "reopened", "rating_url": None})
        token = await run_in_threadpool(self._ledger.withdraw, name, request.scope["server"][1])
        return JSONResponse({"status": "withdrawn", "rating_url": token and f"/review/{token}/"})

    def _pending(self, request: Request) -> Pending:
        self._admit(request)
        session_id = request.path_params["session_id"]
        found = locate(self._workspace, session_id)
        if not (found and found.session_id == session_id) and not self._ledger.of_sessions([session_id]):
            raise HTTPException(404, "There is no such session.")
        return Pending(Card.of_session(session_id), found.path if found else None)

    def _render(self, template: str, **values: Any) -> Response:
        return render(template, home=self.home, zone=self._workspace.settings.zone, **values)

    def _admit(self, request: Request) -> None:
        if not secrets.compare_digest(request.path_params["token"].encode(), self._token.encode()):
            raise HTTPException(404)


def _slice(request: Request, rows: Sequence[Any], size: int) -> Slice:
    starts = {str(number): start for number, start in enumerate(range(0, len(rows) or 1, size), 1)}
    if (page := request.query_params.get("page", "1")) not in starts:
        raise HTTPException(404, "There is no such page of this list.")
    return Slice(rows[starts[page] :][:size], int(page), len(starts), len(rows))
