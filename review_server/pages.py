"""The pages of `debrief serve`. Their token lives in this process alone, and ends with it."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from msgspec import Struct
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.words import short_ids, short_names
from agent_debrief.pipeline.reviews.cards import Card, Review
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.reviews.links import ConflictError, Pending
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions import reviews, sessions
from agent_debrief.queries.questions.story import StoryRows
from agent_debrief.queries.rules import finding_rules
from agent_debrief.queries.scope import Scope
from agent_debrief.reports.dated.contents import Coverage
from agent_debrief.reports.fixes.document import FixesText
from agent_debrief.reports.reviews.document import SummaryText
from agent_debrief.review_server.forms import answered, checked, json_object, take_answer
from agent_debrief.review_server.rendering import render
from agent_debrief.review_server.session_page import session_page
from agent_debrief.workspace import Workspace
from agent_debrief.workspace.browsing import Browser, Snapshot
from agent_debrief.workspace.reviews import covered_in, replace
from agent_debrief.workspace.sessions import locate, rows_of

_REVIEWS_A_PAGE, _SESSIONS_A_PAGE = 25, 50
_SEARCHED_BY = (
    "q",
    "repository",
    "branch",
    "runtime",
    "project",
    "model",
    "spend",
    "since",
    "until",
    "finding",
    "sort",
)
_NO_SESSION = "No session has this id, or more than one starts with it."


class Slice(NamedTuple):
    rows: Sequence[Any]
    page: int
    pages: int
    total: int


class _Shown(Struct):
    """The review that a page showed. Another tab may have changed it since."""

    review_id: str
    recorded_at: datetime | None = None


class Pages:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._ledger, self._browser = workspace, Ledger(workspace.store), Browser(workspace)
        self.home = f"/pages/{secrets.token_urlsafe(24)}/"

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
            Route("/pages/{token}/api/replace", self._replace, methods=["POST"]),
            Route("/pages/{token}/api/withdraw", self._withdraw, methods=["POST"]),
            Route("/pages/{token}/sessions/{session_id:path}/api/submit", self._submit, methods=["POST"]),
            Route("/pages/{token}/sessions/{session_id:path}/", self._session),
        ]

    def admits(self, request: Request) -> bool:
        return secrets.compare_digest(request.scope["path"][: len(self.home)].encode(), self.home.encode())

    def _page(
        self, template: str, values: Callable[[Request, Snapshot], dict[str, Any]]
    ) -> Callable[[Request], Response]:
        def page(request: Request) -> Response:
            self._admit(request)
            with self._browser.snapshot() as snapshot:
                own, notices = values(request, snapshot), snapshot.notices
            if (scope := self._workspace.scope).is_narrowed:
                notices.append(f"Filtered when the server started: {Coverage.of(scope)}.")
            zone = self._workspace.settings.zone
            return render(template, **own, home=self.home, zone=zone, notices=notices, is_filtered=scope.is_narrowed)

        return page

    def _overview(self, request: Request, snapshot: Snapshot) -> dict[str, Any]:
        return {"page": snapshot.page, **self._queue(request, snapshot)}

    def _fixes(self, request: Request, snapshot: Snapshot) -> dict[str, Any]:
        repository, names = request.query_params.get("repository"), sessions.names_of(snapshot.database, "repository")
        found = FixesText(snapshot.fixes(repository), self._workspace.store_flags, names)
        choices = {row.repository: found.places[row.repository] for row in snapshot.recurring.rows if row.repository}
        return {"found": found, "repository": repository, "repositories": choices}

    def _sessions(self, request: Request, snapshot: Snapshot) -> dict[str, Any]:
        database, asked = snapshot.database, {name: request.query_params.get(name, "") for name in _SEARCHED_BY}
        asked["sort"] = asked["sort"] or sessions.SESSION_SORTS[0]
        choices = {"finding": ("", sessions.FLAGGED, *finding_rules()), "sort": sessions.SESSION_SORTS}
        if wrong := [name for name in choices if asked[name] not in choices[name]]:
            raise HTTPException(400, f"The {wrong[0]} must be one of {', '.join(filter(None, choices[wrong[0]]))}.")
        try:
            period = Scope.parse((), database.settings, since=asked["since"] or None, until=asked["until"] or None)
        except DebriefError as error:
            raise HTTPException(400, str(error).replace("--", "")) from error
        listed = _slice(request, sessions.search(database, asked, period.since, period.until), _SESSIONS_A_PAGE)
        names = {name: sessions.names_of(database, name) for name in ("repository", "branch", "runtime")}
        return {
            "listed": listed,
            "asked": asked,
            "names": names,
            "choices": choices,
            **_captions(database, listed.rows),
        }

    def _queue(self, _request: Request, snapshot: Snapshot) -> dict[str, Any]:
        closed, unrated = self._ledger.closed_sessions(), self._ledger.closed_sessions(unrated=True)
        queue = reviews.queue(snapshot.database, closed, unrated)
        return {"queue": queue, **_captions(snapshot.database, [*queue.shown, *queue.skipped])}

    def _history(self, request: Request, snapshot: Snapshot) -> dict[str, Any]:
        database, saved = snapshot.database, self._ledger.reviews()
        listed = _slice(request, covered_in(database, saved), _REVIEWS_A_PAGE)
        summary = SummaryText(reviews.summarize(database))
        return {"text": summary, "listed": listed, "saved": len(saved), **_captions(database, listed.rows)}

    def _session(self, request: Request) -> Response:
        self._admit(request)
        name = request.path_params["session_id"]
        rows, saved = rows_of(self._workspace, name), self._ledger.of_sessions([name])
        if rows and rows.analysis.session_id != name and not saved:
            whole = f"{self.home}sessions/{quote(rows.analysis.session_id)}/"
            return RedirectResponse(request.url.replace(path=whole))
        if not (rows or saved):
            raise HTTPException(404, _NO_SESSION)
        return self._story(request, saved[0] if saved else Card.of_session(name), rows, saved)

    def _review(self, request: Request) -> Response:
        self._admit(request)
        if not (review := self._ledger.review(request.query_params.get("id", ""))):
            raise HTTPException(404, "There is no such review. It may have been withdrawn.")
        rows, saved = rows_of(self._workspace, review.session_id), self._ledger.of_sessions([review.session_id or ""])
        return self._story(request, review, rows, [review, *(each for each in saved if each != review)])

    def _story(self, request: Request, card: Card, rows: StoryRows | None, saved: list[Review]) -> Response:
        own = rows if rows and rows.analysis.session_id == card.session_id else None
        is_closed = card.session_id in self._ledger.closed_sessions()
        return session_page(
            request, card, own, self._workspace.settings, home=self.home, reviews=saved, is_closed=is_closed
        )

    async def _submit(self, request: Request) -> Response:
        return await take_answer(self._workspace, request, await run_in_threadpool(self._pending, request))

    async def _replace(self, request: Request) -> Response:
        self._admit(request)
        answer = await json_object(request)
        shown = checked({name: answer.pop(name, None) for name in _Shown.__struct_fields__}, _Shown)
        if shown.recorded_at is None:
            raise HTTPException(400, "Send the `recorded_at` of the review to replace.")
        if not (old := await run_in_threadpool(self._ledger.review, shown.review_id)):
            raise ConflictError(f"The review {shown.review_id!r} was withdrawn meanwhile.")
        changed = answered(old, {"gap_reasons": []} | answer, Review, may_name_job=True)
        saved = await run_in_threadpool(replace, self._workspace, changed, shown.recorded_at)
        return JSONResponse({"status": saved.status, "review_id": shown.review_id})

    async def _withdraw(self, request: Request) -> Response:
        """Withdraws a review, or undoes a skip. A caller's card gets a new link, so that it can be rated again."""
        self._admit(request)
        asked = await json_object(request)
        if asked.keys() == {"session_id"} and isinstance(asked["session_id"], str):
            await run_in_threadpool(self._ledger.undo_skip, asked["session_id"])
            return JSONResponse({"status": "reopened", "rating_url": None})
        if asked.keys() - {"recorded_at"} != {"review_id"}:
            raise HTTPException(400, "Send either the `review_id` to withdraw, or the `session_id` of a skip.")
        shown, port = checked(asked, _Shown), request.scope["server"][1]
        token = await run_in_threadpool(self._ledger.withdraw, shown.review_id, shown.recorded_at, port)
        return JSONResponse({"status": "withdrawn", "rating_url": token and f"/review/{token}/"})

    def _pending(self, request: Request) -> Pending:
        self._admit(request)
        session_id = request.path_params["session_id"]
        found = locate(self._workspace, session_id)
        if not (found and found.session_id == session_id) and not self._ledger.of_sessions([session_id]):
            raise HTTPException(404, _NO_SESSION)
        return Pending(Card.of_session(session_id), found.path if found else None)

    def _admit(self, request: Request) -> None:
        if not self.admits(request):
            raise HTTPException(404)


def _captions(database: Database, rows: Iterable[sessions.Session | Review]) -> dict[str, Any]:
    """Returns what names the sessions of a list's rows."""
    captions = sessions.captions(database, [each.session_id or "" for each in rows])
    places = short_names([*sessions.names_of(database, "repository"), *(each.repository for each in captions.values())])
    return {"captions": captions, "places": places, "short_ids": short_ids(captions)}


def _slice(request: Request, rows: Sequence[Any], size: int) -> Slice:
    starts = {str(number): start for number, start in enumerate(range(0, len(rows) or 1, size), 1)}
    if (page := request.query_params.get("page", "1")) not in starts:
        raise HTTPException(404, "There is no such page of this list.")
    return Slice(rows[starts[page] :][:size], int(page), len(starts), len(rows))
