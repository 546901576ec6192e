"""A card's form, and what happens to the answer."""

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
from agent_debrief.review_server.rendering import render
from agent_debrief.review_server.session_page import session_values
from agent_debrief.workspace import Workspace, reviews, sessions

_MAX_BODY_BYTES = 8192
_ANSWER_FIELDS = {"completion", "ratings", "gap_reasons"}


class Forms:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._links, self._ledger = workspace, Links(workspace.store), Ledger(workspace.store)

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/review/{token}/", self._show),
            Route("/review/{token}/api/submit", self._submit, methods=["POST"]),
        ]

    async def take_answer(self, request: Request, pending: Pending, token: str | None = None) -> Response:
        answer = await json_object(request)
        if answer.keys() == {"skip"} and answer["skip"] is True:  # `==` would let 1 pass.
            await run_in_threadpool(self._ledger.skip, pending.card, token)
            return JSONResponse({"status": "skipped", "review_id": pending.card.review_id})
        rated = _rated(pending.card, answer)
        saved = await run_in_threadpool(reviews.save, self._workspace, rated, pending.transcript_path, token)
        return JSONResponse({"status": saved.status, "review_id": rated.review_id})

    def _show(self, request: Request) -> Response:
        card, path = self._links.follow(request.path_params["token"])
        rows = sessions.rows_of(self._workspace, card.session_id, path)
        # A link passes through an agent's hands, so its page holds none of the transcript's text.
        story = session_values(request, rows, replace(self._workspace.settings, show_text=False))
        return render("session.html", card=card, reviews=[], is_skipped=False, **story)

    async def _submit(self, request: Request) -> Response:
        token = request.path_params["token"]
        return await self.take_answer(request, await run_in_threadpool(self._links.follow, token), token)


def _rated(card: Card, answer: dict[str, object]) -> RatedCard:
    # The person may name the job's type where the caller did not, and can change nothing else on the card.
    if strange := answer.keys() - _ANSWER_FIELDS - (set() if card.job_type else {"job_type"}):
        raise HTTPException(400, f'Unknown field {min(strange)[:80]!r}: send the answers, or exactly {{"skip": true}}.')
    try:
        return parse(msgspec.structs.asdict(card) | answer, RatedCard)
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
