"""What the tools that measure sessions take. The descriptions are what a model reads."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import MAX_LOOP_THRESHOLD
from agent_debrief.queries.dimensions import DIMENSIONS, FILTERS
from agent_debrief.queries.questions.cost import COST_SORTS
from agent_debrief.queries.questions.sessions import SESSION_SORTS
from agent_debrief.queries.rules import finding_rules

if TYPE_CHECKING:
    _Dimension = str
    _Finding = str
    _SessionSort = str
    _AnySort = str
else:  # The choices come from the tables that the commands read too.
    _Dimension, _Finding = Literal[*DIMENSIONS], Literal[*finding_rules()]
    _SessionSort, _AnySort = Literal[*SESSION_SORTS], Literal[*SESSION_SORTS, *COST_SORTS]

_Text = Annotated[str, Meta(min_length=1, max_length=4096)]
_Limit = Annotated[
    Annotated[int, Meta(ge=1, le=1000)] | None,
    Meta(description="At most this many rows in a list. Default: as many as fit in a few thousand tokens."),
]
_PerAgent = Annotated[bool, Meta(description="One row for each agent's own work, not each session.")]
_COST_ORDER = (
    f"Largest first. For sessions: {', '.join(SESSION_SORTS)} (default: recent). "
    f"With `by`: {', '.join(COST_SORTS)} (default: the latest dates, or else cost)."
)


class Filters(Struct, forbid_unknown_fields=True):
    """The filters that the commands share."""

    root: Annotated[_Text | None, Meta(description="A folder of transcripts. Default: the runtimes' own.")] = None
    since: Annotated[_Text | None, Meta(description="From this date (2026-01-31), month or age (7d) on.")] = None
    until: Annotated[_Text | None, Meta(description="Up to the end of this date or month, or this age.")] = None
    repository: Annotated[_Text | None, Meta(description=FILTERS["repository"].help)] = None
    project: Annotated[_Text | None, Meta(description=FILTERS["project"].help)] = None
    runtime: Annotated[_Text | None, Meta(description=FILTERS["runtime"].help)] = None
    branch: Annotated[_Text | None, Meta(description=FILTERS["branch"].help)] = None


class Covered(Filters):
    limit: _Limit = None


class Listing(Covered):
    include_subagents: _PerAgent = False
    finding: Annotated[_Finding | None, Meta(description="Only sessions with this kind of finding.")] = None
    sort: Annotated[_SessionSort, Meta(description="The newest, or the largest, first.")] = "recent"


class Costs(Covered):
    include_subagents: _PerAgent = False
    by: Annotated[_Dimension | None, Meta(description="Group the spend by this, instead of listing sessions.")] = None
    sort: Annotated[_AnySort | None, Meta(description=_COST_ORDER)] = None

    def __post_init__(self) -> None:
        if self.sort and self.sort not in (sorts := COST_SORTS if self.by else SESSION_SORTS):
            raise DebriefError(f"With{'' if self.by else 'out'} `by`, `sort` is one of {', '.join(sorts)}.")
        if self.by and self.include_subagents:
            raise DebriefError("`include_subagents` does not go with `by`: every group already counts its subagents.")


class WhichFixes(Covered):
    all_repositories: Annotated[bool, Meta(description="Every repository, not only your own.")] = False


class WhichEvidence(Struct, forbid_unknown_fields=True):
    id: Annotated[_Text | None, Meta(description="A fix's or an observation's `id`, from list_fixes.")] = None
    corrections: Annotated[bool, Meta(description="Instead: what the person said after stopping the agent.")] = False

    def __post_init__(self) -> None:
        if bool(self.id) == self.corrections:
            raise DebriefError("Give either `id` or `corrections`.")


class AroundAChange(Filters, kw_only=True):
    around: Annotated[_Text, Meta(description="When the change was made: a date (2026-01-31) or an age (7d).")]


class OneSession(Struct, forbid_unknown_fields=True):
    path: Annotated[_Text | None, Meta(description="A transcript's path or a session id. Default: your own.")] = None
    threshold: Annotated[
        Annotated[int, Meta(ge=2, le=MAX_LOOP_THRESHOLD)] | None,
        Meta(description="Repeats that make a loop. Default: the user's setting, or 3."),
    ] = None
    limit: _Limit = None
