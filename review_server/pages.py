"""The pages of `debrief serve`. Their token lives in this process alone, and ends with it."""

import secrets
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from agent_debrief.pipeline.readers import PACKAGES
from agent_debrief.pipeline.reviews.cards import Card
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.reviews.links import Pending
from agent_debrief.queries import review_lists, session_search
from agent_debrief.queries.results import FINDING_KINDS, SESSION_SORTS
from agent_debrief.queries.story_rows import StoryRows, story_rows
from agent_debrief.reports.dated import report_words
from agent_debrief.reports.dated.contents import Coverage
from agent_debrief.reports.review_summary import summarize
from agent_debrief.review_server.forms import Forms, json_object
from agent_debrief.review_server.rendering import render
from agent_debrief.review_server.session_page import session_values
from agent_debrief.workspace import Workspace
from agent_debrief.workspace.browsing import Browser, Snapshot
from agent_debrief.workspace.evidence import locate, measured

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
            "fixes/": ("fixes.html", lambda _, snapshot: {"found": snapshot.fixes}),
            "trends/": ("weeks.html", lambda _, snapshot: {"report": snapshot.report}),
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
                own, notices = values(request, snapshot), [*filter(None, [snapshot.why_stale, snapshot.missing_work])]
            if (scope := self._workspace.scope).is_narrowed:
                notices.append(f"Filtered when the server started: {report_words.scope(Coverage.of(scope))}.")
            return self._render(template, **own, notices=notices, is_filtered=scope.is_narrowed)

        return page

    def _overview(self, request: Request, snapshot: Snapshot) -> dict[str, Any]:
        return {"report": snapshot.report, **self._queue(request, snapshot)}

    def _sessions(self, request: Request, snapshot: Snapshot) -> dict[str, Any]:
        # A link to a runtime still opens once its last session is forgotten.
        linked = {request.query_params.get("runtime", "")}.intersection(PACKAGES)
        choices = {
            "finding": ("", session_search.FLAGGED, *FINDING_KINDS),
            "runtime": ("", *sorted(linked.union(session_search.runtimes(snapshot.database)))),
            "sort": SESSION_SORTS,
        }
        asked = {name: request.query_params.get(name, options[0]) for name, options in choices.items()}
        if wrong := [name for name in choices if asked[name] not in choices[name]]:
            raise HTTPException(400, f"The {wrong[0]} must be one of {', '.join(filter(None, choices[wrong[0]]))}.")
        asked["q"] = request.query_params.get("q", "")
        found = session_search.search(
            snapshot.database,
            asked["q"],
            finding=asked["finding"] or None,
            runtime=asked["runtime"] or None,
            sort=asked["sort"],
        )
        return {"listed": _slice(request, found, _SESSIONS_A_PAGE), "asked": asked, "choices": choices}

    def _queue(self, _request: Request, snapshot: Snapshot) -> dict[str, Any]:
        return {"queue": review_lists.queue(snapshot.database, self._ledger)}

    def _history(self, request: Request, snapshot: Snapshot) -> dict[str, Any]:
        snapshot.database.reload_reviews()
        reviews = _slice(request, review_lists.covered(snapshot.database, self._ledger), _REVIEWS_A_PAGE)
        return {"review_summary": summarize(snapshot.database), "listed": reviews, "saved": len(self._ledger.reviews())}

    def _session(self, request: Request) -> Response:
        self._admit(request)
        session_id = request.path_params["session_id"]
        rows, reviews = self._rows(session_id), self._ledger.of_sessions([session_id])
        if not (rows or reviews):
            raise HTTPException(404, "There is no such session.")
        return self._render(
            "session.html",
            card=reviews[0] if reviews else Card.of_session(session_id),
            reviews=reviews,
            is_skipped=not reviews and session_id in self._ledger.closed_sessions(),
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
        with self._browser.snapshot() as snapshot:
            rows = story_rows(snapshot.database, session_id)
        rows = rows or measured(self._workspace, session_id, None, story_rows)  # The filters may leave it out.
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
