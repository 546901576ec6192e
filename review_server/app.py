"""The web application: its routes, and how a refusal looks."""

from pathlib import Path
from typing import TYPE_CHECKING

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.reviews.links import ConflictError, DeadLinkError, Links
from agent_debrief.reports.render.html import STYLESHEET
from agent_debrief.review_server import ports
from agent_debrief.review_server.forms import Forms
from agent_debrief.review_server.guard import guarded
from agent_debrief.review_server.rendering import render
from agent_debrief.workspace import Workspace

if TYPE_CHECKING:
    from agent_debrief.review_server.pages import Pages

_STATUSES: dict[type[Exception], int] = {DeadLinkError: 404, ConflictError: 409, ClientDisconnect: 400}


def create_app(workspace: Workspace, pages: "Pages | None" = None) -> ASGIApp:
    def identity(request: Request) -> Response:
        port = request.scope["server"][1]
        return PlainTextResponse(ports.proof(Links(workspace.store), port, request.path_params["challenge"]))

    def refuse(request: Request, error: Exception) -> Response:
        return _refuse(request, error, pages.home if pages and pages.admits(request) else None)

    routes = [
        *Forms(workspace).routes(),
        *(pages.routes() if pages else ()),
        Route("/identity/{challenge}", identity),
        Route("/static/debrief.css", lambda _: FileResponse(STYLESHEET)),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    refusals = dict.fromkeys([HTTPException, DebriefError, ClientDisconnect], refuse)
    return guarded(Starlette(routes=routes, exception_handlers=refusals))


def _refuse(request: Request, error: Exception, home: str | None) -> Response:
    status, reason = _STATUSES.get(type(error), 500), str(error)
    if isinstance(error, HTTPException):
        status, reason = error.status_code, error.detail
    if reason == "Not Found":
        hint = "" if home else " Run `debrief serve` and open the address that it prints, which changes each time."
        reason = f"There is no page at this address.{hint}"
    is_used = isinstance(error, DeadLinkError) and error.is_used
    if request.method == "POST":
        return JSONResponse({"error": reason} | ({"is_answered": True} if is_used or status == 409 else {}), status)
    if isinstance(error, DeadLinkError):
        return render("ended_link.html", status, error=error)
    return render("refusal.html", status, reason=reason, home=home, is_query_wrong=status == 400)
