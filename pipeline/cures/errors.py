"""What a failure's own text says about a word: that it is rejected, asked for, or offered in another's place."""

import re
from functools import cached_property

from agent_debrief.pipeline.cures.attempts import Attempt

READ = 4_000
_REJECTS_NEXT = (
    "unknown|unrecogni[sz]ed|unexpected|illegal|no such|not defined|not support|additional"
    "|invalid (?:option|flag|switch|parameter|key)"
)
_REJECTS_LAST = "is not (?:a |allowed|expected|recogni|supported|valid)|was not expected|was provided|was replaced"
_REJECTS = r"(?i)(?:{next})[^\n]{{0,60}}?(?<![\w-]){0}(?![\w-])|(?<![\w-]){0}\W{{1,3}}(?:{last})"
_OFFERS = re.compile(
    r"(?i)(?<!not )(?<!n't )(?<!never )(?<!permission to )\b(?:use|try|prefer|did you mean|you meant|replaced by)\b"
    r"(.*?)(?:\b(?:instead of|not|rather than|over)\b|[.;!?](?:\s|$)|\n|$)"
)


class Error:
    def __init__(self, failed: Attempt) -> None:
        self.text = failed.output[:READ] + "\n" + failed.output[-READ:]
        if failed.call.refused_by and failed.text:  # A refusal that repeats the command does not blame each word.
            self.text = re.sub(rf"(?i:command|blocked|denied)\W{{1,3}}{re.escape(failed.text[:READ])}", "", self.text)

    def names(self, word: str) -> bool:
        """Returns whether the word stands in it, other than as a key of the error's own JSON."""
        return word in self.text and bool(re.search(rf'(?<![\w-]){re.escape(word)}(?![\w-]|":)', self.text))

    def rejects(self, word: str) -> bool:
        """Returns whether it says that there is no such flag, field or parameter, rather than a wrong value."""
        if word.lstrip("-") not in self.text or not self._rejects_any:
            return False
        pattern = rf"(?:{re.escape(word)}|-- '?{word[1]})" if re.fullmatch(r"-\w", word) else re.escape(word)
        return bool(re.search(_REJECTS.format(pattern, next=_REJECTS_NEXT, last=_REJECTS_LAST), self.text))

    def offers(self, words: tuple[str, ...]) -> bool:
        return any(set(words) <= set(re.findall(r"[\w@=:./-]+", offer)) for offer in _OFFERS.findall(self.text))

    def asks_for(self, flag: str) -> bool:
        """Returns whether it names this flag and no other. A choice among several is that day's decision."""
        return set(re.findall(r"(?<![\w-])--[\w-]+", self.text)) == {flag}

    @cached_property
    def _rejects_any(self) -> bool:
        """Most errors reject no word, and then no pattern need be compiled."""
        return bool(re.search(f"{_REJECTS_NEXT}|{_REJECTS_LAST}", self.text.lower()))
