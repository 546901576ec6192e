"""Why a call can fail. Each module is one cause, is named as that is stored, and needs no entry anywhere else.

Its docstring is the cause's line in the manual.

A pattern is a regular expression that is matched at the start of a line, after its indentation, whatever the case.
One that begins with `.*` may stand anywhere in a line, so it can explain a failure but never proves one. Alternatives
go in a group, and at least one whole word stays outside all groups. A pattern may use these shorthands:

    <name>  the subject                 <word>  a word of the command that is not the subject
    <path>  the same, as a whole path   <who>   the prefix of a program or shell, such as `bash: line 1: `
    <q>     a quotation mark, if any    <file>  a path that may hold spaces, with any colon after it

Each pattern has a sample, in which «these marks» enclose the subject that it must give. The tests run every sample.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

from agent_debrief.pipeline.cures import Shape

About = Literal[
    "name",  # The name that the pattern captured.
    "rule",  # The same, but the one that was captured most often comes first.
    "file",  # The base name of the captured path, or else of the path that the tool was given.
    "package",  # The package to which the captured module belongs.
    "host",  # The captured host, or else the one in the call's address.
    "program",  # The program that complained, or else the one that the line runs.
    "tool",  # The tool that was called.
]


class ErrorPattern(NamedTuple):
    name: str  # It is stored, so it never changes.
    priority: int  # Where an output shows several errors, the lowest wins. So a reason comes before its effects.
    samples: dict[str, str]  # By pattern.
    about: About = "name"
    subject: str | None = None  # The subject where no name is captured, so that these failures form one group.
    has_fixed_shape: bool = False  # Whether a known tool prints the subject in a shape that vouches for it.
    stops_tests: bool = False  # Whether it is the real reason for a red run, even one in which tests ran.
    # As in `Advice`, where {} stands for the subject. A pattern without a title takes its cause's advice.
    title: str = ""
    line: str = ""
    by_hand: str = ""
    is_personal: bool = False
    cured_by: tuple[Shape, ...] = ()  # If it has none, its cause's.
    is_one_off: bool = False  # Whether such failures have too little in common to be listed.
    cause: str = ""  # Its module's name, which the table fills in.


class Advice(NamedTuple):
    """It gives only a change that can be made as written, and no reason that the error does not show."""

    title: str  # What keeps happening, as a short sentence without a full stop.
    line: str = ""  # For the agent's instructions.
    by_hand: str = ""  # Or else, what the person can do.
    is_personal: bool = False  # Whether the line is about the machine or the client, rather than the repository.


class Cause(NamedTuple):
    patterns: tuple[ErrorPattern, ...] = ()
    advice: Advice | None = None  # For the patterns that have none of their own.
    cured_by: tuple[Shape, ...] = ()  # The differences that can explain why the next call worked.
    is_friction: bool = True  # If not, it is ordinary work.
    # Given the usual advice, the variant of the failure and its subject, it returns the advice to give.
    adapted: Callable[[Advice | None, str, str | None], Advice | None] = lambda usual, _variant, _subject: usual
