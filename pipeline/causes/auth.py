"""A login or a right was missing."""

from agent_debrief.pipeline.causes import Advice, Cause, ErrorPattern

_PATTERNS = (
    ErrorPattern(
        "signing",
        420,
        {
            r"error: gpg failed to sign": "error: gpg failed to sign the data",
            r"Couldn't sign message": "Couldn't sign message: agent refused operation",
            r"error: (?:1Password|Load key|Couldn't load public key).*\s+fatal: failed to write commit": (
                "error: 1Password: locked\n\nfatal: failed to write commit object"
            ),
        },
        subject="commit-signing",
        title="Commits fail because they cannot be signed",
    ),
    ErrorPattern(
        "git_login",
        430,
        {
            r"fatal: could not read (?:Username|Password) for": "fatal: could not read Username for 'https://a.io'",
            r"fatal: Authentication failed": "fatal: Authentication failed for 'https://a.io/shop.git'",
            r"git@\S+ Permission denied \(": "git@a.io: Permission denied (publickey).",
            r"(?:remote|ERROR): Permission to \S+ denied": "remote: Permission to acme/shop.git denied to bot.",
        },
        subject="git",
        title="Git cannot log in to the remote",
    ),
    ErrorPattern(
        "not_logged_in",
        440,
        {
            r"(?:\S+ )?Permission denied \(publickey": "me@a.io: Permission denied (publickey).",
            r"Host key verification failed": "Host key verification failed.",
            r"(?:To get started|Try authenticating).{0,40}gh auth login": "Try authenticating with:  gh auth login",
            r"(?:gh: .{0,200})?HTTP 40[13]\b": "gh: Bad credentials (HTTP 401)",
            r".*missing required scopes?": "error: your token is missing required scopes [project]",
            r".*not accessible by (?:personal|integration)": "GraphQL: Resource not accessible by integration",
            r"Unable to locate credentials": "Unable to locate credentials.",
            r"An error occurred \((?:Expired|AccessDenied|Unauthorized|InvalidClientToken|UnrecognizedClient)": (
                "An error occurred (ExpiredToken) when calling the ListBuckets operation"
            ),
            r".*(?:token|session).{0,60} has expired": "Error when retrieving token from sso: Token has expired",
            r".*gcloud auth (?:application-default )?login": "  $ gcloud auth login",
            r".*run <q>az login": "ERROR: Please run 'az login' to setup account.",
            r"error: You must be logged in": "error: You must be logged in to the server (Unauthorized)",
            r"npm (?:error|ERR!) code (?:E401|E403|ENEEDAUTH)": "npm error code E401",
            r".*pull access denied": "Error response from daemon: pull access denied for shop",
            r".*authentication (?:required|failed)": 'FATAL:  password authentication failed for user "shop"',
            r".*Access denied for user": "ERROR 1045 (28000): Access denied for user 'shop'",
            r".*\b401:? Unauthorized": "error: 401 Unauthorized",
            r".*\b403:? Forbidden": "HTTP Error 403: Forbidden",
            r".*\bnot logged in": "Error: you are not logged in",
            r".*\bnot authenticated": "Error: not authenticated",
            r".*\binvalid api.key": "Error: Invalid API key",
            r"(?:Error: )?Unauthorized\b": "Error: Unauthorized",
        },
        about="program",
    ),
    ErrorPattern(
        "site_refuses",
        450,
        {r"(?:Error: )?Request failed with status code 403": "Request failed with status code 403"},
        about="host",
        title="`{}` refuses the agent's requests",
        line="`{}` refuses requests from the fetch tool; use another source.",
        is_personal=True,
    ),
    ErrorPattern(
        "site_needs_login",
        455,
        {r".*failed with status code 40[13]": "AxiosError: Request failed with status code 401"},
        about="host",
        title="`{}` refuses the agent's requests",
    ),
)


def _unless_code_host(usual: Advice | None, _variant: str, subject: str | None) -> Advice | None:
    """These refuse only their private pages."""
    return usual._replace(line="") if usual and subject in ("github.com", "gitlab.com", "bitbucket.org") else usual


CAUSE = Cause(_PATTERNS, advice=Advice("`{}` is not logged in, or lacks a right"), adapted=_unless_code_host)
