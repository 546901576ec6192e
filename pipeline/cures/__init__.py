"""What worked after a failure. It is found while a transcript is read, and worded when enough sessions agree."""

import re
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Struct

Shape = Literal[
    "swap", "rename", "branch", "parameter", "drop", "ignored", "add", "wrap", "unwrap", "move", "quote", "prepare",
    "activate", "format",
]  # fmt: skip
PLAIN_WORD = re.compile(r"[\w@%+=:,./*?~\[\]()…-]{1,120}")

# The line for the instructions, and what the agent is said to have done.
_WORDING: dict[Shape, tuple[str, str]] = {
    "swap": ("Use `{context_add}`, not `{context_remove}`.", "used `{add}`"),
    "rename": ("There is no `{remove}`; use `{add}`.", "used `{add}`"),
    "branch": ("There is no branch `{remove}`; use `{add}`.", "used `{add}`"),
    "move": ("Run `{context}` in `{folder}`.", "ran it in `{folder}`"),
    "parameter": ("In `{context}`, the parameter is `{add}`, not `{remove}`.", "used `{add}`"),
    "ignored": ("Git ignores `{context}`: do not stage it, or expect changes there to be kept.", "left it out"),
    "drop": ("Do not pass `{remove}` to `{context}`.", "left out `{remove}`"),
    "add": ("Pass `{add}` to `{context}`.", "added `{add}`"),
    "wrap": ("Run `{context}` as `{add} {context}`.", "put `{add}` in front"),
    "unwrap": ("Do not put `{remove}` before {target}.", "left out `{remove}`"),
    "quote": ("Quote a pattern or a path that the shell must not expand{example}.", "quoted the word"),
    "prepare": ("Run `{add}` before you first run `{context}`.", "ran `{add}` first"),
    "activate": ("Run `{context}` as `{add} && {context}`.", "ran `{add}` first"),
    "format": ("Tidy the files that you changed with `{add}` before `{context}`.", "ran `{add}` first"),
}


class Difference(Struct, frozen=True, array_like=True, omit_defaults=True):
    """What sets the call that worked apart from the one that failed. Sessions vote on it, so it holds no detail."""

    shape: Shape
    remove: tuple[str, ...] = ()
    add: tuple[str, ...] = ()
    folder: str = ""  # Where in the repository it holds, if not at its top.

    def line(self, context: str) -> str:
        """Returns the instruction. `context` is the command that it is about, or the word or the path."""
        line = _WORDING[self.shape][0].format(
            folder=self.folder,
            remove=" ".join(self.remove),
            add=" ".join(self.add),
            context=context,
            context_remove=" ".join([context, *self.remove]).strip(),
            context_add=" ".join([context, *self.add]).strip(),
            target=f"`{context}`" if context else "a command",
            example=context and f", as in `'{context}'`",
        )
        return f"In `{self.folder}`, {line[0].lower()}{line[1:]}" if self.folder and self.shape != "move" else line

    @property
    def deed(self) -> str:
        return _WORDING[self.shape][1].format(remove=" ".join(self.remove), add=" ".join(self.add), folder=self.folder)

    def is_personal(self, cause: str, context: str) -> bool:
        """Returns whether it is about the machine or the client, rather than the repository."""
        if any(word.rpartition("=")[2].startswith(("/", "~", "$")) or word[1:2] == ":" for word in self.add):
            return True
        # A launcher or a path in a missing program's place is the repository's way; another name for it is not.
        is_renamed = self.shape == "swap" and not context and "-".join(self.add) in (*self.add, *self.remove)
        is_missing = self.shape == "unwrap" or (is_renamed and "/" not in "".join(self.add))
        is_of_tool = cause == "tool_misuse" and self.shape != "rename"
        return self.shape == "quote" or is_of_tool or (cause == "command_not_found" and is_missing)


def stored_difference(text: str, context: str) -> Difference | None:
    """Returns a stored cure, unless it is none that Debrief would have stored: a bundle may come from anywhere."""
    from agent_debrief.pipeline.cures.knowledge import weakens

    with suppress(ValueError):
        found = msgspec.json.decode(text, type=Difference)
        words = (*found.remove, *found.add, *filter(None, [found.folder, *context.split(" ")]))
        if len(words) <= 20 and all(map(PLAIN_WORD.fullmatch, words)) and not weakens(found.add):
            return found
    return None
