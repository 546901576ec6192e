"""What every request must pass, and what every response carries."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent_debrief.review_server.ports import ADDRESS

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        # Another site's page can reach loopback, through its own name or from its own origin, but cannot hide either.
        headers, host = Headers(scope=scope), f"{ADDRESS}:{scope['server'][1]}"
        is_local = headers.getlist("host") == [host] and headers.getlist("origin") in ([], [f"http://{host}"])
        answer = app if is_local else PlainTextResponse(f"Only pages of http://{host} may ask.", 403)
        await answer(scope, receive, send_with_headers)

    return guard
