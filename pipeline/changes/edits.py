"""The two kinds of edit. Each can be found again in its file, and taken out whatever was edited around it."""

import re
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, Self, cast

from msgspec import UNSET, Struct
from msgspec.structs import replace

from agent_debrief.pipeline.changes import json_text
from agent_debrief.pipeline.changes.drafts import Draft, Drafts, line_ending

_BULLET = re.compile(r"[\s\ufeff]*[-*+] +")
_SIBLINGS = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md")


class Line(Struct, frozen=True, tag=True, omit_defaults=True):
    """An item of a list, at the end of a file of instructions. No marker surrounds it, so none can be mistaken."""

    file: str
    text: str
    opening: str = ""  # What a new file begins with.
    is_new_file: bool = False
    is_spaced: bool = False  # Whether a blank line came with it.

    def make(self, drafts: Drafts) -> Self:
        """Returns the edit with all that is needed to take it back."""
        draft = drafts.of(self.file)
        text = draft.text if draft.text is not None else self.opening
        ending, body = line_ending(text), text.rstrip("\r\n")
        is_spaced = bool(body) and not _BULLET.match(body.rpartition("\n")[2])
        is_new = self.is_new_file or draft.text is None
        draft.text = (
            f"{body}{ending * (bool(body) + is_spaced)}- {self.text}{text[len(body) :] if body else ending + text}"
        )
        return replace(self, is_new_file=is_new, is_spaced=is_spaced)

    def is_made(self, drafts: Drafts) -> bool:
        return self._index_in(drafts.of(self.file)) is not None

    def place(self, drafts: Drafts) -> Self | None:
        """Returns the edit as it stands now, which may be in another file of instructions beside its own."""
        if self.is_made(drafts):
            return self
        moved = (type(self)(str(Path(self.file).parent / name), self.text) for name in _SIBLINGS)
        return next((each for each in moved if each.is_made(drafts)), None)

    def undo(self, drafts: Drafts) -> None:
        if not (found := self.place(drafts)):
            if edited := next(filter(self._resembles, (drafts.of(self.file).text or "").splitlines()), None):
                raise drafts.of(self.file).refusal(
                    f"the line now reads {edited.strip()[:200]!r}: delete it, and undo again"
                )
            return
        draft = drafts.of(found.file)
        lines, index = re.split(r"(?<=\n)", draft.text or ""), found._index_in(draft) or 0
        first = index - (found.is_spaced and index > 0 and not lines[index - 1].strip())
        before, mark = "".join(lines[:first]), "\ufeff" * lines[index].startswith("\ufeff")
        if not lines[index].endswith("\n"):
            before = re.sub(r"\r?\n\Z", "", before)
        draft.text = before + mark + "".join(lines[index + 1 :])
        if found.is_new_file and draft.text.strip() in ("", self.opening.strip()):
            draft.text = None

    def _index_in(self, draft: Draft) -> int | None:
        lines = [
            _BULLET.sub("", line, 1).strip() if _BULLET.match(line) else line.strip()
            for line in (draft.text or "").split("\n")
        ]
        return len(lines) - 1 - lines[::-1].index(self.text) if self.text in lines else None

    def _resembles(self, line: str) -> bool:
        code = found[1] if (found := re.search(r"`([^`]+)`", self.text)) else self.text
        return code in line or SequenceMatcher(None, self.text, line).ratio() >= 0.75


class Setting(Struct, frozen=True, tag=True, omit_defaults=True):
    """A value in a JSON or TOML file, or one more item in a list there."""

    file: str
    key: tuple[str | int, ...]
    value: Any
    is_item: bool = False
    old_value: Any = UNSET
    is_new_file: bool = False
    kept_depth: int = 0  # An object that was empty before, so deep in the file, stays when it is empty again.

    def make(self, drafts: Drafts) -> Self:
        """Returns the edit with all that is needed to take it back."""
        draft = drafts.of(self.file)
        is_new, found = self.is_new_file or draft.text is None, self._along(draft)
        depth, value = len(found) - 1, [self.value] if self.is_item else self.value
        if depth == len(self.key) and not self.is_item:
            _change(draft, "replace", self.key, value)
            return replace(self, is_new_file=is_new, old_value=found[-1])
        if not isinstance(found[-1], list if depth == len(self.key) else dict):
            raise draft.refusal(f"`{'.'.join(map(str, self.key[:depth]))}` is not what the client expects")
        for name in reversed(self.key[depth + 1 :]):
            value = {name: value}
        if self.key[depth:]:
            _change(draft, "add", self.key[: depth + 1], value)
        else:
            _change(draft, "append", self.key, self.value)
        return replace(self, is_new_file=is_new, kept_depth=0 if found[-1] else depth)

    def is_made(self, drafts: Drafts) -> bool:
        value = self._value(drafts.of(self.file))
        return isinstance(value, list) and self.value in value if self.is_item else bool(value == self.value)

    def place(self, drafts: Drafts) -> Self | None:
        return self if self.is_made(drafts) else None

    def undo(self, drafts: Drafts) -> None:
        draft = drafts.of(self.file)
        value = self._value(draft)
        if not self.is_made(drafts):
            if not self.is_item and value not in (UNSET, self.old_value):
                raise draft.refusal(f"`{'.'.join(map(str, self.key))}` was edited since")
        elif self.old_value is not UNSET:
            _change(draft, "replace", self.key, self.old_value)
        else:
            key, found = (*self.key, value.index(self.value)) if self.is_item else self.key, self._along(draft)
            while len(key) > self.kept_depth + 1 and len(found[len(key) - 1]) == 1:
                key = key[:-1]
            _change(draft, "remove", key)
            if self.is_new_file and (draft.text or "").strip() in ("", "{}"):
                draft.text = None

    def _value(self, draft: Draft) -> Any:
        return found[-1] if len(found := self._along(draft)) > len(self.key) else UNSET

    def _along(self, draft: Draft) -> list[Any]:
        """Returns the file's settings, and the value under each further part of the key, as far as there is one."""
        found: list[Any] = [draft.data()]
        for name in self.key:
            if not isinstance(found[-1], list if isinstance(name, int) else dict):
                break
            if name not in (range(len(found[-1])) if isinstance(name, int) else found[-1]):
                break
            found.append(cast("Any", found[-1])[name])
        return found


Edit = Line | Setting


def _change(draft: Draft, verb: str, key: tuple[Any, ...], value: Any = None) -> None:
    if draft.path.suffix == ".toml":
        draft.text = _changed_toml(draft.text or "", verb, key, value)
        return
    text = draft.text if draft.text and draft.text.strip("\ufeff \t\r\n") else "{}\n"
    match verb:
        case "replace":
            draft.text = json_text.replaced(text, key, value)
        case "remove":
            draft.text = json_text.removed(text, key)
        case "add":
            draft.text = json_text.added(text, key[:-1], key[-1], value)
        case _:
            draft.text = json_text.added(text, key, None, value)


def _changed_toml(text: str, verb: str, key: tuple[Any, ...], value: Any) -> str:
    """Tables go at the end and keys at the top, as whole lines. The library would reflow what is around them."""
    import tomlkit

    mark, text = "\ufeff" * text.startswith("\ufeff"), text.removeprefix("\ufeff")
    ending, document = line_ending(text), tomlkit.parse(text)
    parent: Any = document
    for name in key[:-1]:
        parent = parent[name]
    if verb in ("add", "remove"):
        part = value if verb == "add" else parent.unwrap()[key[-1]]
        for name in reversed(key):
            part = {name: part}
        lines = tomlkit.dumps(part).replace("\n", ending)
        spaced = ending + lines if lines.startswith("[") else lines
        if verb == "remove" and lines in text:
            return mark + text.replace(spaced if spaced in text else lines, "", 1)
        if verb == "add" and not isinstance(parent, tomlkit.items.InlineTable):
            return mark + (text + spaced if text and lines.startswith("[") else lines + text)
    if verb == "remove":
        del parent[key[-1]]
    else:
        parent[key[-1]] = value
    return mark + tomlkit.dumps(document)
