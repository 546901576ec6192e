"""What to say about each pattern of spend or waiting. `steps/pattern_events.sql` says when one shows."""

from typing import NamedTuple


class Pattern(NamedTuple):
    """Each text may use {subject}, {tokens} (the usual size), {usd}, {time} and {which} (a sentence on programs)."""

    title: str
    cost: str  # It says what is measured and what is estimated.
    change: str


_EXTRA = "Measured: {usd} more than reading those tokens from the cache."
_OPENING_COST = "Estimated: {usd} for reading it again with each request; a tenth less would save a tenth of that."
_OPENING_CHANGE = (
    "Find what loads before the first prompt: instruction files, MCP servers' tools, skills and hooks' output. Move"
    " what few tasks need into files that are read on demand. The runtime's own prompt is part of it, and stays."
)
_RESULT_COST = "Estimated, at four bytes a token: {usd} for reading those results again with later requests."
_WAIT_COST = "Estimated from timestamps: {time} of waiting, without pauses of over 30 minutes."
_SLOW_COST = "Measured: {time} from call to result, including any wait for approval."

# What stands before an amount that is no measured loss, where there is no room for the sentence.
QUALIFIERS = {
    "long_context": "a part of",
    **dict.fromkeys(["opening_context", "large_result", "approval_wait"], "about"),
}

# By pattern, and by its sign where that matters.
PATTERNS: dict[tuple[str, str | None], Pattern] = {
    ("cache_expired", None): Pattern(
        "Sessions go on after their cache has expired, with about {tokens} tokens to pay for again",
        _EXTRA,
        "Before a break, compact the session while its cache is alive. After one, start a new session unless the task"
        " needs the old context.",
    ),
    ("cache_prefix_changed", None): Pattern(
        "The cache is lost without a long pause, about {tokens} tokens at a time",
        _EXTRA,
        "Find out what changed just before these lines: an MCP server that connected, other tools, a mode."
        " Settle those before the first prompt. If nothing did, the provider dropped the cache.",
    ),
    ("cache_model_changed", None): Pattern(
        "The model is switched in mid-session, with about {tokens} tokens to pay for again",
        _EXTRA,
        "Choose the model when a session starts, or switch right after a compaction: one model cannot read another's"
        " cache.",
    ),
    ("opening_context", "heavy"): Pattern("Sessions open with about {tokens} tokens", _OPENING_COST, _OPENING_CHANGE),
    ("opening_context", "growing"): Pattern(
        "The opening context has grown to about {tokens} tokens", _OPENING_COST, _OPENING_CHANGE
    ),
    ("long_context", None): Pattern(
        "Contexts grow past 200,000 tokens, to about {tokens}",
        "Measured: {usd} for the requests past that size, of which a shorter context would save only a part.",
        "Start a new session for each task, or compact when one is done: every request pays for the whole context.",
    ),
    ("large_result", "command"): Pattern(
        "`{subject}` prints about {tokens} tokens at once, which stay in the context",
        _RESULT_COST,
        'Add to the instructions: "Keep the output of `{subject}` short: filter it, or write it to a file and search'
        ' that."',
    ),
    ("large_result", "tool"): Pattern(
        "`{subject}` returns about {tokens} tokens at once, which stay in the context",
        _RESULT_COST,
        "See what these calls asked for. Tell the agent to fetch only the part that it needs, or split what it keeps"
        " reading whole.",
    ),
    ("approval_wait", "files"): Pattern(
        "The agent waits for approval to read or edit files",
        _WAIT_COST,
        "If you approve these anyway, allow edits within the project, and the other folders that it needs, in the"
        " runtime's permission settings. Review the diff afterwards.",
    ),
    ("approval_wait", "commands"): Pattern(
        "The agent waits for approval of small commands",
        _WAIT_COST,
        "{which} Allow the commands that you always approve in the runtime's permission settings, or run"
        " the agent in a sandbox, where it need not ask.",
    ),
    ("slow_command", "tests"): Pattern(
        "Test runs through `{subject}` are slow and frequent",
        _SLOW_COST,
        "Add to the instructions the command that runs one file's tests, and ask for the whole suite only before a"
        " commit.",
    ),
    ("slow_command", "other"): Pattern(
        "`{subject}` is slow and runs often",
        _SLOW_COST,
        "Find out which part of `{subject}` takes the time, and whether a cache or a narrower run would do. If the"
        " agent need not wait for it, tell it to run it in the background.",
    ),
    ("instructions_cut", None): Pattern(
        "The runtime cuts the project's instructions off at 32 KiB",
        "The agent never saw the rest; what that cost is unknown.",
        "Shorten AGENTS.md to under 32 KiB, moving detail into files that it links to, or raise the runtime's limit"
        " (`project_doc_max_bytes`).",
    ),
}
