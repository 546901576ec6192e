"""What a review is, and the one validation that the form, the tools and imports all go through."""

import os
import sys
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct

from agent_debrief.core.errors import DebriefError

T = TypeVar("T")

JOB_TYPES = ("bug_fix", "feature", "refactor", "tests", "docs", "research", "other")
VERIFICATIONS = ("tests_passed", "checked_by_person", "self_reported", "unverified")
CONTEXT_NAMES = (
    *("runtime", "runtime_version", "agent", "provider", "model", "reasoning_effort"),
    *("setup", "tools", "skills", "permission_mode", "project", "environment"),
)
RESOURCE_NAMES = (
    *("tokens", "input_tokens", "output_tokens", "cached_tokens"),
    *("cost", "duration", "turns", "tool_calls", "retries"),
)
_CLAIM_NAMES = {"context": CONTEXT_NAMES, "resources": RESOURCE_NAMES}

GapReason = Literal["incomplete", "missed_brief", "incorrect", "missing_tool"]
GAP_REASONS: tuple[GapReason, ...] = get_args(GapReason)

_ONE_LINE = r"^[^\x00-\x1f\x7f]*$"
_Stars = Annotated[int, Meta(ge=1, le=5)]
_Count = Annotated[int, Meta(ge=0, le=10**15)]
_Name = Annotated[str, Meta(max_length=100)]
_Short = Annotated[str, Meta(max_length=200)]
_Prose = Annotated[str, Meta(max_length=4000)]
_Claims = dict[_Name, _Short | Annotated[int, Meta(ge=0)] | Annotated[float, Meta(ge=0, le=sys.float_info.max)] | None]
_SessionId = Annotated[str, Meta(max_length=150, pattern=_ONE_LINE)]


def _claims(subject: str, names: tuple[str, ...]) -> Meta:
    values = "Values are short texts with units, or numbers. Leave out what is not known; never estimate."
    return Meta(description=f"{subject} The only keys: {', '.join(names)}. {values}", max_length=50)


class Card(Struct, kw_only=True, forbid_unknown_fields=True):
    """What the caller says about a job. A blank text means unknown."""

    review_id: Annotated[str, Meta(max_length=200, pattern=_ONE_LINE, description="Your own id for this job.")]
    job_type: Annotated[_Name | None, Meta(description=f"Any short text, such as {', '.join(JOB_TYPES)}.")]
    task: Annotated[_Prose | None, Meta(description="What was asked for.")]
    action: Annotated[_Prose | None, Meta(description="What was done.")]
    result: Annotated[_Prose | None, Meta(description="What was delivered.")]
    verification: Annotated[_Short | None, Meta(description=f"Such as {', '.join(VERIFICATIONS)}.")] = None
    context: Annotated[_Claims, _claims("What did the job.", CONTEXT_NAMES)] = {}
    resources: Annotated[_Claims, _claims("What the job used.", RESOURCE_NAMES)] = {}
    session_id: Annotated[_SessionId | None, Meta(description="The session whose measurements go with it.")] = None

    def __post_init__(self) -> None:
        self.review_id = self.review_id.strip()
        if not self.review_id:
            raise ValueError("`review_id` is blank")
        for name in ("job_type", "task", "action", "result", "verification", "session_id"):
            setattr(self, name, known(getattr(self, name)))
        self.context, self.resources = self._known(self.context, "context"), self._known(self.resources, "resources")

    @classmethod
    def of_session(cls, session_id: str, job_type: str | None = None) -> Self:
        """A session's one cumulative card. It claims nothing, since no prompt or reply may be kept."""
        fields = {"review_id": f"session-{session_id}", "session_id": session_id, "job_type": job_type}
        return parse(fields | dict.fromkeys(["task", "action", "result"]), cls)

    def _known(self, claims: Mapping[str, Any], field: str) -> dict[str, Any]:
        names = _CLAIM_NAMES[field]
        # A saved review may come from another program, which has names of its own.
        if not isinstance(self, Review) and (strange := claims.keys() - names):
            raise ValueError(f"`{field}` has the unknown field `{min(strange)}`; it takes {', '.join(names)}")
        return {name: value for name, given in claims.items() if (value := known(given)) is not None}


class Ratings(Struct, frozen=True, forbid_unknown_fields=True):
    """Each from 1, the worst, to 5."""

    overall: _Stars
    quality: _Stars
    speed: _Stars
    resource_efficiency: _Stars


RATING_NAMES = Ratings.__struct_fields__


class RatedCard(Card, kw_only=True):
    """A card with a person's answers."""

    completion: Annotated[Literal["yes", "no"], Meta(description="Whether the person says that the job got done.")]
    ratings: Ratings
    gap_reasons: Annotated[list[GapReason], Meta(description="What fell short. Only with the completion `no`.")] = []

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(set(self.gap_reasons)) < len(self.gap_reasons):
            raise ValueError("`gap_reasons` names a reason twice")
        if self.gap_reasons and self.completion != "no":
            raise ValueError("`gap_reasons` go only with the completion `no`")
        self.gap_reasons = sorted(self.gap_reasons, key=GAP_REASONS.index)

    def says_the_same_as(self, other: "RatedCard") -> bool:
        return all(getattr(self, name) == getattr(other, name) for name in RatedCard.__struct_fields__)


class Measurements(Struct, frozen=True, kw_only=True):
    """A session's figures when its review was saved, named as in the `sessions` view."""

    runtime: str
    model: str | None
    project: str | None
    problem_kinds: list[str]
    note_kinds: list[str]
    problem_loops: _Count
    human_turns: _Count
    tool_calls: _Count
    finished_calls: _Count
    failed_calls: _Count
    test_runs: _Count
    ended_green: bool | None
    lines_added: _Count | None
    lines_removed: _Count | None
    cost_usd: Annotated[float, Meta(ge=-1e15, le=1e15)] | None
    cost_source: str | None
    # Older reviews lack these.
    warning_kinds: list[str] | None = None
    cost_is_lower_bound: bool | None = None


class Review(RatedCard, kw_only=True):
    """A saved review: one line of an export."""

    recorded_at: datetime
    scope: Literal["local"] = "local"
    measurements: Measurements | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1970 < self.recorded_at.year < 3000:
            raise ValueError("`recorded_at` is out of range")
        if self.measurements and not self.session_id:
            raise ValueError("`measurements` need a `session_id`")
        self.recorded_at = self.recorded_at.replace(tzinfo=self.recorded_at.tzinfo or UTC).astimezone(UTC)

    @classmethod
    def of(cls, rated: RatedCard, measurements: Measurements | None, recorded_at: datetime | None = None) -> Self:
        fields = {name: getattr(rated, name) for name in RatedCard.__struct_fields__}
        return cls(**fields, measurements=measurements, recorded_at=recorded_at or datetime.now(UTC))

    def card(self) -> Card:
        """Returns what the caller said, without the names that only an import may hold."""
        fields = {name: getattr(self, name) for name in Card.__struct_fields__}
        for field, names in _CLAIM_NAMES.items():
            fields[field] = {name: value for name, value in fields[field].items() if name in names}
        return Card(**fields)

    def unlinked(self) -> Self:
        """Returns a copy without its session, under a new id if the old one names the session."""
        review_id = self.review_id
        if self.session_id and self.session_id in review_id:
            review_id = f"unlinked-{os.urandom(8).hex()}"
        return msgspec.structs.replace(self, review_id=review_id, session_id=None, measurements=None)


def known(value: T) -> T | str | None:
    """Returns the value, stripped; None if it is blank or says that it is unknown."""
    if not isinstance(value, str):
        return value
    return None if value.strip().lower() in ("", "unknown") else value.strip()


def parse(given: object, record: type[T]) -> T:
    """Validates a value as a record. Raises for an unknown field or a wrong type."""
    try:
        parsed = msgspec.convert(given, record)
        msgspec.json.encode(parsed)
    except UnicodeError as error:
        raise DebriefError("Bad value: a text is not valid Unicode.") from error
    except msgspec.ValidationError as error:
        reason = str(error).replace("`$.", "`").replace(" - at ", " at ")
        raise DebriefError(f"Bad value: {reason[:400]}.") from error
    return parsed
