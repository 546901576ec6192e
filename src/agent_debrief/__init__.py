"""Debrief: what keeps going wrong in coding agents' sessions, what it costs, and what to change.

    import agent_debrief

    agent_debrief.ingest()
    agent_debrief.fixes(since="30d").fixes[0].change
    agent_debrief.view("findings", since="7d").filter(severity="problem")
    agent_debrief.sql("SELECT project, sum(cost_usd) FROM sessions GROUP BY project")

The names in `__all__` are the whole public API. `store` is the store's folder; by default `DEBRIEF_STORE`, or else
the user's data folder. The settings file applies as it does to the command.
"""

from agent_debrief.core.errors import DebriefError

__version__ = "0.3.0"
__all__ = [
    "Analysis",
    "Comparison",
    "CostReport",
    "DebriefError",
    "Difference",
    "Finding",
    "Fix",
    "Fixes",
    "Group",
    "IngestResult",
    "Loop",
    "Rate",
    "Session",
    "ToolUse",
    "analyze",
    "compare",
    "cost",
    "fixes",
    "ingest",
    "sql",
    "view",
]

# The hook runs after every tool call and passes through here, so the API is imported only when it is first used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_debrief.api import (
        Analysis,
        Comparison,
        CostReport,
        Difference,
        Finding,
        Fix,
        Fixes,
        Group,
        IngestResult,
        Loop,
        Rate,
        Session,
        ToolUse,
        analyze,
        compare,
        cost,
        fixes,
        ingest,
        sql,
        view,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'agent_debrief' has no attribute {name!r}")
        from agent_debrief import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
