"""The API errors that builders write."""

_ERRORS = {
    "usage_limit": (429, "The usage limit is reached."),
    "rate_limit": (429, "Too many requests."),
    "overloaded": (529, "The model is busy."),
    "server_error": (500, "The server failed."),
    "auth": (401, "Sign in again."),
    "billing": (402, "Add funds."),
    "context_too_long": (400, "The prompt is too long."),
    "network": (None, "The connection broke off."),
    "other": (400, "The request is not valid."),
}


def error_of(kind: str) -> tuple[int | None, str]:
    """Returns the HTTP status and the message of an API error of this kind."""
    return _ERRORS[kind]
