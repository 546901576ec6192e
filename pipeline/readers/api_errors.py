"""Tells the kind of an API error from the words that a runtime has for it."""

import re

# The first that fits. Each is sought in the runtime's word for the error, the HTTP status and the notice's text.
_KINDS = {
    "context_too_long": r"^ContextOverflow|(?:prompt|input) is too long|context (?:window|limit|length)"
    r"|request too large|^\S* 413\b",
    "billing": r"^billing_error|credit balance|^\S* 402\b",
    "usage_limit": r"(?<!not your )usage limit|(?:hit|reached) your [\w .'-]{0,30}limit|limit reached\W+resets"
    r"|out of (?:extra )?usage|(?:hour|weekly|session|monthly|opus|sonnet) limit|spending cap"
    r"|exhausted your (?:daily quota|capacity)|\bquota[ _]exceeded|no quota",
    "overloaded": r"overloaded|high (?:load|demand)|^\S* (?:503|529)\b",
    "rate_limit": r"rate.limit|^\S* 429\b",
    "auth": r"^ProviderAuth|authentication|^oauth|oauth token|/login|invalid api key|^\S* 40[13]\b",
    # Two spaces mean that there is no HTTP status.
    "network": r"^\S*  .*(?:connect|timed out|timeout|socket|fetch failed|certificate|ENOTFOUND)",
    "server_error": r"^server_error|internal server error|^\S* 5\d\d\b",
}
_PATTERNS = [(kind, re.compile(pattern, re.IGNORECASE)) for kind, pattern in _KINDS.items()]


def kind_of_api_error(code: object, status: object, text: str) -> str:
    """Returns a kind such as `rate_limit`. `code` is the runtime's word for the error, and `status` is HTTP's."""
    evidence = f"{code if isinstance(code, str) else ''} {status or ''} {text[:500]}"
    return next((kind for kind, pattern in _PATTERNS if pattern.search(evidence)), "other")
