"""What to tell the owner of a repository about a failure that keeps recurring.

An error pattern holds its own advice. This file holds what is said where one has none, and the advice
for refusals and broken hooks, which have no rows.
"""

from typing import NamedTuple

from agent_debrief.pipeline.causes.error_pattern import ErrorPattern
from agent_debrief.pipeline.causes.table import ERROR_PATTERNS


class Advice(NamedTuple):
    title: str  # What keeps happening, as a short sentence without a full stop.
    change: str  # One concrete change, or else what to find out.


_BY_CAUSE = {
    "lint_failed": Advice(
        "The lint rule `{}` keeps failing",
        "Add to CLAUDE.md or AGENTS.md: `Write code that passes the lint rule {}`, with one example of the accepted "
        "form. If the linter can fix it, run that in a hook; if you do not want the rule, turn it off.",
    ),
    "command_not_found": Advice(
        "`{}` is not found",
        "Put `{}` on the PATH of the agent's shell, which may not load your interactive profile. Or add to CLAUDE.md "
        "or AGENTS.md: `{} is not on the PATH`, followed by what to run instead.",
    ),
    "usage_error": Advice(
        "`{}` is called with arguments that it does not accept",
        "See in these sessions which arguments `{}` rejects, and put the forms that work in CLAUDE.md or AGENTS.md. "
        "If an instruction or a hook tells the agent to use `{}`, say there when not to.",
    ),
    "missing_dependency": Advice(
        "The dependency `{}` is missing",
        "If the project declares `{}`, install the dependencies in a hook when a session or worktree starts. If not, "
        "declare it, or say in CLAUDE.md or AGENTS.md what to use instead.",
    ),
    "path_not_found": Advice(
        "The agent looks for `{}` where there is none",
        "Search your instructions and skills for `{}`, and correct the path. If none names it, say in CLAUDE.md or "
        "AGENTS.md what the real one is called and where it is, or that there is none.",
    ),
    "permission_denied": Advice(
        "Access to `{}` is denied",
        "Find out whether the sandbox or the file's own mode denies `{}`. Grant access if the agent needs it; if "
        "not, say in CLAUDE.md or AGENTS.md that it is off limits.",
    ),
    "timeout": Advice("`{}` times out", "Find out what `{}` waits for, and give it a longer timeout if it needs one."),
    "network": Advice(
        "`{}` cannot be reached",
        "If the agent needs `{}`, allow it in the sandbox's or the proxy's network settings. If not, add to CLAUDE.md "
        "or AGENTS.md: `{} cannot be reached from your shell; do not retry.`",
    ),
    "auth": Advice(
        "`{}` is not logged in, or lacks a right",
        "Log `{}` in before a session, with the rights that the work needs. Add to CLAUDE.md or AGENTS.md: `If {} "
        "asks for a login, stop and tell me.`",
    ),
    "tool_misuse": Advice(
        "The agent calls `{}` wrongly",
        "See in these sessions what the calls to `{}` get wrong, and put one correct call in its description, or in "
        "CLAUDE.md or AGENTS.md.",
    ),
    "refused": Advice(
        "Calls to `{}` keep being refused",
        "Find out what refuses `{}`. Allow it, or say in CLAUDE.md or AGENTS.md what to use instead.",
    ),
}
_BY_REFUSER = {
    "sleep_guard": Advice(
        "The client blocks commands that wait with `{}`",
        "This is the client's own guard, and no rule of yours. Add to CLAUDE.md: `Do not wait with sleep. Run the "
        "command in the background, or use its own option to wait, such as gh pr checks --watch.`",
    ),
    "hook": Advice(
        "A hook keeps blocking `{}`",
        "State the hook's rule in CLAUDE.md or AGENTS.md, with what to do instead of the blocked use of `{}`, so that "
        "the agent knows it before it tries. If those calls are harmless, narrow the hook.",
    ),
    "rule": Advice(
        "A permission rule keeps refusing `{}`",
        "If the agent should use `{}`, narrow the rule or sandbox setting that denies it. If not, add to CLAUDE.md or "
        "AGENTS.md: `Do not use {}`, followed by what to do instead.",
    ),
    "approval": Advice(
        "`{}` needs an approval that nobody gives",
        "Add the uses of `{}` that you trust to the allowed permissions. For the rest, say in CLAUDE.md or AGENTS.md "
        "what to use instead.",
    ),
}
# What some common lint rules ask for, as a line of instructions.
_LINT_RULES = {
    "F401": "Remove the imports that an edit leaves unused.",
    "F841": "Remove the variables that an edit leaves unused.",
    "E402": "Put every import at the top of the file.",
    "E501": "Keep lines within the configured length, strings and comments too.",
    "I001": "Keep imports sorted; ruff check --fix does it.",
    "B904": "Inside an except block, raise with from.",
    "no-unused-vars": "Remove the variables and imports that an edit leaves unused.",
    "no-explicit-any": "Never use the type any; write the real type, or unknown.",
    "no-floating-promises": "Await every promise, or mark it with void.",
    "no-console": "Do not call console; use the project's logger.",
    "prefer-const": "Declare with const whatever is never reassigned.",
    "errcheck": "Check every returned error, also those of Close and of writes.",
    "wrapcheck": "Wrap each error from another package with fmt.Errorf and %w before you return it.",
    "nolintlint": "Add a nolint comment only where the linter reports something, with the linter's name and a reason.",
    "goconst": "Make a constant of a string that is repeated.",
    "MD022": "In Markdown, put a blank line before and after each heading.",
    "MD031": "In Markdown, put a blank line before and after each fenced code block.",
    "MD032": "In Markdown, put a blank line before and after each list.",
    "MD036": "In Markdown, use a heading, not a line of bold text.",
    "MD040": "In Markdown, name a language on every fenced code block; use text if there is none.",
    "SC2086": "In shell scripts, put double quotes around variables.",
}
_BY_NAME: dict[tuple[str, str], ErrorPattern] = {(error.cause, error.name): error for error in ERROR_PATTERNS}
_BY_SUBJECT: dict[tuple[str, str], ErrorPattern] = {
    (error.cause, error.subject): error for error in ERROR_PATTERNS if error.subject
}


def advice_for(cause: str, sign: str | None, subject: str | None) -> Advice | None:
    """Returns None where failures of this kind have too little in common for one change to resolve them."""
    if cause == "hook_failure":
        return _for_failed_hook(sign or "", subject)
    advice = _BY_REFUSER.get(sign or "") if cause == "refused" else None
    if row := _BY_NAME.get((cause, sign or "")) or _BY_SUBJECT.get((cause, subject or "")):
        if row.is_one_off:
            return None
        advice, subject = Advice(row.title, row.change) if row.title else None, row.subject or subject
    advice = advice or _BY_CAUSE.get(cause)
    if advice and cause == "lint_failed" and (line := _LINT_RULES.get((subject or "").rpartition("/")[2])):
        advice = Advice(advice.title, f"Add to CLAUDE.md or AGENTS.md: `{line}` Or turn the rule off.")
    return Advice(*(text.replace("{}", subject) for text in advice)) if advice and subject else None


def _for_failed_hook(sign: str, program: str | None) -> Advice:
    event, _, broken = sign.partition(":")
    hook = " ".join(filter(None, [event and f"`{event}`", "hook", program and f"`{program}`"]))
    title, run = f"{'The' if event or program else 'A'} {hook}", f"Run the {hook} by hand from the project's folder"
    if broken:
        return Advice(
            f"{title} keeps breaking",
            f"{run} to see its error. Repair its command in your settings or plugin, or remove it: while it breaks, it "
            "does not do its job.",
        )
    return Advice(
        f"{title} keeps ending with an error status",
        f"{run} to see its message. If it warns on purpose, let it exit with status 0 and give the warning as its "
        "output; if not, repair it.",
    )
