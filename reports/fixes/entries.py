"""Words one recurring trouble, and finds its change: what cured it, or else the advice that its rule has."""

import json
from pathlib import Path

from msgspec import Struct

from agent_debrief.core import words
from agent_debrief.core.remedy import Remedy
from agent_debrief.pipeline.changes import places
from agent_debrief.pipeline.cures import stored_difference
from agent_debrief.pipeline.diagnosis.table import advice_for
from agent_debrief.queries.questions.fixes import Friction, Recurrence
from agent_debrief.queries.rules import Wording, pattern_rules

_MANY_SESSIONS = 10


class Cure(Struct, frozen=True):
    """What worked next, and in how many sessions."""

    remove: tuple[str, ...]
    add: tuple[str, ...]
    sessions: int


class Fix(Friction, frozen=True):
    """A fix; or without a `change`, an observation."""

    title: str
    evidence: str
    cost: str | None  # What it cost in a sentence, which says what is measured and what is estimated.
    change: str | None
    id: str | None = None  # An anonymized report has none.
    cure: Cure | None = None
    remedy: Remedy | None = None  # None for a change by hand.
    saving_usd: float | None = None
    saving_seconds: float | None = None


def entry_for(row: Recurrence) -> Fix | None:
    """Returns None where failures of this kind have too little in common to be listed together."""
    if not (wording := _wording(row)):
        return None
    evidence, cure, saving = _evidence(row), None, (row.tallies.get("saving_usd"), row.tallies.get("saving_seconds"))
    context, votes = row.cure_context or "", row.cure_sessions or 0
    if row.cure and (found := stored_difference(row.cure, context)):
        quoted = ((context,), (f"'{context}'",)) if found.shape == "quote" and context else None
        cure = Cure(*quoted or (found.remove, found.add), votes)
        evidence += f" The agent then {found.deed} in {votes:,}."
        saving = (_part(row.cost_usd, votes / row.sessions), _part(row.seconds, votes / row.sessions))
        # The rule's own line may say the same, and also when it holds.
        if not (found.shape == "add" and found.add[0] in wording.line):
            wording = wording._replace(line=found.line(context), is_personal=found.is_personal(row.cause, context))
    root, remedy, change = places.root_of(row.folders or ()), None, wording.by_hand or None
    if wording.line:
        remedy = places.instruction(wording.line, row.versions or {}, root, wording.is_personal)
        change = f"Add to {_files(remedy, root) if remedy else 'the instructions'}: {wording.line}"
    elif wording.setting and (remedy := places.setting(wording.setting, row.subject, [*(row.versions or ())], root)):
        settings = (f"`{each.key}` {_set(each)} in {_file(each, root)}" for each in (remedy, *remedy.more))
        change = words.joined(" ", f"Set {words.listed(list(settings))}.", wording.trade_off)
    shared = {name: getattr(row, name) for name in Friction.__struct_fields__}
    return Fix(
        **shared,
        title=wording.title,
        evidence=evidence,
        cost=wording.cost or None,
        change=change,
        id=row.id,
        cure=cure,
        remedy=remedy,
        saving_usd=saving[0] if change else None,
        saving_seconds=saving[1] if change else None,
    )


def _wording(row: Recurrence) -> Wording | None:
    if row.is_pattern:
        return pattern_rules()[row.cause].wording(
            subject=row.subject,
            variant=row.variant,
            size=row.size or 0,
            tallies=row.tallies,
            runtimes=row.runtimes,
            usd="an unknown amount" if row.cost_usd is None else words.dollars(row.cost_usd),
            time=words.span(row.seconds or 0),
        )
    if not (advice := advice_for(row.cause, row.variant, row.subject)):
        return None
    return Wording(cost=f"At least {' and '.join(row.amounts)}." if row.amounts else "", **advice._asdict())


def _part(amount: float | None, share: float) -> float | None:
    return None if amount is None else round(amount * share, 6)


def _set(remedy: Remedy) -> str:
    verb = "to include" if isinstance(remedy.value, list) else "to"
    return f"{verb} `{json.dumps(remedy.value)}`"


def _files(remedy: Remedy, root: Path | None) -> str:
    return words.listed([_file(each, root) for each in (remedy, *remedy.more)])


def _file(remedy: Remedy, root: Path | None) -> str:
    """Names a file without a path of this machine."""
    file = Path(remedy.file)
    return file.relative_to(root).as_posix() if root and file.is_relative_to(root) else f"your own {file.name}"


def _evidence(row: Recurrence) -> str:
    runtimes = f" {words.listed(row.runtimes)}" if row.is_of_some_runtimes else ""
    labels = f" labelled {words.listed(row.labels)}" if row.is_of_some_labels else ""
    if row.first_at is None or row.last_at is None:
        share = f"{row.sessions:,} of {row.eligible_sessions:,}{runtimes} sessions{labels}"
        return f"In {share}: {row.calls:,} times, with no dates."
    first, last = words.day(row.first_at), words.day(row.last_at)
    if row.trend == "gone":
        before = f"In {row.sessions:,} of {row.sessions_meanwhile:,}{runtimes} sessions{labels} from {first} to {last}"
        at = row.instructions_edited_at
        edit = f" An agent named it in the instructions on {words.day(at)}." if at else ""
        return f"{before}, and in none of the {row.later_sessions:,} since.{edit}"
    share = f"In {row.sessions:,} of {row.eligible_sessions:,}{runtimes} sessions{labels} since {first}"
    times = f": {row.calls:,} times," if row.calls > row.sessions else ","
    since = f", and in none of the {row.later_sessions:,} after" if row.later_sessions >= _MANY_SESSIONS else ""
    return f"{share}{times} last on {last}{since}."
