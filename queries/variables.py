"""The values that the SQL files read with `getvariable`: filters, settings and the rules' thresholds."""

import os
from datetime import timedelta

from agent_debrief.core.settings import Settings, parse_duration
from agent_debrief.queries.dimensions import FILTERS
from agent_debrief.queries.rules import finding_rules, pattern_rules
from agent_debrief.queries.scope import Scope

MOST_EXAMPLES = 20  # Of the sessions that met a trouble.


def value_of(name: str, settings: Settings, scope: Scope) -> tuple[object, str]:
    """Returns a variable's value, and its SQL type where the value may not tell."""
    match name:
        case "since" | "until":
            return getattr(scope, name), "TIMESTAMPTZ"
        case "roots":
            return [os.path.join(root, "") for root in scope.roots], "VARCHAR[]"
        case "keep_inherited":
            return scope.keeps_inherited, ""
        case "most_examples":
            return MOST_EXAMPLES, ""
        case "separator":
            return os.sep, ""
        case "filters":
            fields = ", ".join(f"{each} VARCHAR" for each in FILTERS)
            return {each: scope.filters.get(each) for each in FILTERS}, f"STRUCT({fields})"
        case "repositories":
            return _repository_rules(settings), "STRUCT(pattern VARCHAR, name VARCHAR)[]"
        case "loop_window_us":
            window = settings.loop_window
            return window and parse_duration(window) // timedelta(microseconds=1), "BIGINT"
        case "ordinary_causes":
            from agent_debrief.pipeline.diagnosis.table import CAUSES

            return [each for each, cause in CAUSES.items() if not cause.is_friction], ""
        case "unmeasured_patterns":
            return [each for each, rule in pattern_rules().items() if not rule.has_cost], "VARCHAR[]"
    if hasattr(settings, name):
        return getattr(settings, name), ""
    return (finding_rules().get(name) or pattern_rules()[name]).thresholds, ""


def _repository_rules(settings: Settings) -> list[dict[str, str]]:
    if not settings.repositories:
        return []
    from agent_debrief.pipeline.readers.paths import portable

    rules = ((portable(os.path.expanduser(pattern)), name) for pattern, name in settings.repositories.items())
    return [{"pattern": pattern.rstrip("/"), "name": name} for pattern, name in rules]
