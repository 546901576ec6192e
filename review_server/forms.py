"""A card's form, and what happens to the answer."""

from typing import TypeVar

import msgspec
from msgspec.structs import replace
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.reviews.cards import Card, RatedCard, parse
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.reviews.links import Links, Pending
from agent_debrief.review_server.session_page import session_page
from agent_debrief.workspace import Workspace, reviews, sessions

T = TypeVar("T")

_MAX_BODY_BYTES = 8192
_ANSWER_FIELDS = {"completion", "ratings", "gap_reasons"}


class Forms:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._links = workspace, Links(workspace.store)

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/review/{token}/", self._show),
            Route("/review/{token}/api/submit", self._submit, methods=["POST"]),
        ]

    def _show(self, request: Request) -> Response:
        card, path = self._links.follow(request.path_params["token"])
        rows = sessions.rows_of(self._workspace, card.session_id, path)
        # A link passes through an agent's hands, so its page holds none of the transcript's text.
        return session_page(request, card, rows, replace(self._workspace.settings, show_text=False))

    async def _submit(self, request: Request) -> Response:
        token = request.path_params["token"]
        return await take_answer(self._workspace, request, await run_in_threadpool(self._links.follow, token), token)


async def take_answer(workspace: Workspace, request: Request, pending: Pending, token: str | None = None) -> Response:
    card, answer = pending.card, await json_object(request)
    if answer.keys() == {"skip"} and answer["skip"] is True:  # `==` would let 1 pass.
        await run_in_threadpool(Ledger(workspace.store).skip, card, token)
        return JSONResponse({"status": "skipped", "review_id": card.review_id})
    # The person may name the job's type where the caller did not, and can change nothing else on the card.
    rated = answered(card, answer, RatedCard, may_name_job=not card.job_type)
    saved = await run_in_threadpool(reviews.save, workspace, rated, pending.transcript_path, token)
    return JSONResponse({"status": saved.status, "review_id": card.review_id})


def answered(card: Card, answer: dict[str, object], record: type[T], *, may_name_job: bool) -> T:
    if strange := answer.keys() - _ANSWER_FIELDS - ({"job_type"} if may_name_job else set()):
        raise HTTPException(400, f'Unknown field {min(strange)[:80]!r}: send the answers, or exactly {{"skip": true}}.')
    return checked(msgspec.structs.asdict(card) | answer, record)


def checked(given: dict[str, object], record: type[T]) -> T:
    try:
        return parse(given, record)
    except DebriefError as error:
        raise HTTPException(400, str(error)) from error


async def json_object(request: Request) -> dict[str, object]:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "The body must be application/json.")
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_BODY_BYTES:
            raise HTTPException(413, f"The body is longer than {_MAX_BODY_BYTES} bytes.")
    try:
        return msgspec.json.decode(body, type=dict[str, object])
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, "The body is not a JSON object.") from error
