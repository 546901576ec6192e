"""Lists the fixes, makes their changes, and takes them back."""

from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from typing import NamedTuple

from msgspec.structs import replace

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.words import plain
from agent_debrief.pipeline.changes import places
from agent_debrief.pipeline.changes.drafts import Drafts
from agent_debrief.pipeline.changes.journal import Change, Journal, Trouble
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions import fixes as questions
from agent_debrief.queries.questions.fixes import Recurrence, Recurrences
from agent_debrief.queries.rules import pattern_rules
from agent_debrief.queries.scope import parse_moment
from agent_debrief.reports.fixes import listing
from agent_debrief.reports.fixes.entries import Fix, entry_for
from agent_debrief.workspace import Workspace

_LONGEST_LINE = 1000


class Plan(NamedTuple):
    """A change that is ready to be shown, and then written."""

    change: Change
    drafts: Drafts


def fixes(database: Database, limit: int | None = None, recurring: Recurrences | None = None) -> listing.Fixes:
    journal = _journal(database)
    return listing.listed(recurring or questions.recurrences(database), journal, _applied(database, journal), limit)


def by_repository(database: Database) -> tuple[dict[str, int], list[listing.Fixes]]:
    """Returns each repository's own lists, and for each of its folders on this machine the index of those."""
    recurring, folders = questions.recurrences(database, 1), questions.local_folders(database)
    journal = _journal(database)
    applied, names = _applied(database, journal), list(dict.fromkeys(folders.values()))
    found = [
        listing.listed(
            recurring._replace(rows=[row for row in recurring.rows if row.repository == name]),
            journal,
            [each for each in applied if each.repository == name],
        )
        for name in names
    ]
    return {folder: names.index(name) for folder, name in folders.items()}, found


def _journal(database: Database) -> list[Change]:
    return list(Journal(database.store).entries().values()) if database.store else []


def _applied(database: Database, journal: list[Change]) -> list[listing.Applied]:
    """Returns the changes in the covered repositories, newest first. A verdict rests on all their sessions."""
    made = [change for change in reversed(journal) if change.trouble and not change.is_dismissed]
    if not (made and database.store):
        return []
    if database.scope.is_narrowed:
        with Database.of_store(database.store, database.settings, saves=False) as whole:
            covered = questions.repositories(database)
            return [each for each in _applied(whole, journal) if each.repository in covered]
    outcomes = questions.outcomes(database, made)
    return [listing.judged(each, each.trouble, outcomes[each.id], database.zone) for each in made if each.trouble]


def entries(database: Database, ids: Sequence[str], examples: int = 3) -> list[tuple[Fix, Recurrence]]:
    """Returns the entries with these ids, also those that the list folds or hides. Without ids, the list's fixes."""
    recurring = questions.recurrences(database, examples)
    known = {row.id: (fix, row) for row in recurring.rows if (fix := entry_for(row))}
    if unknown := [each for each in ids if each not in known]:
        if any(change.id == unknown[0] and change.trouble for change in _journal(database)):
            raise DebriefError(
                f"{unknown[0]} was applied or dismissed, and no longer recurs in three of these sessions."
            )
        raise DebriefError(f"No entry has the id {unknown[0]!r}; `debrief fixes` lists them.")
    return [known[each] for each in dict.fromkeys(ids or (fix.id for fix in fixes(database, None, recurring).fixes))]


def plan(workspace: Workspace, fix: Fix, row: Recurrence, text: str | None, done: str | None) -> Plan | None:
    """Returns the change for a fix, or for the person's own line. None if it is in place already."""
    journal, root, drafts = Journal(workspace.store).entries(), places.root_of(row.folders or ()), Drafts()
    if text and row.is_pattern and pattern_rules()[row.cause].is_broad:
        own_id = blake2b(f"{fix.id}{text.strip()}".encode(errors="replace"), digest_size=4).hexdigest()
        fix = replace(fix, id=own_id, title=f"{fix.title}; your line: {text.strip()}")
    change, earlier = _change(fix, row), journal.get(str(fix.id))
    if earlier and not earlier.is_dismissed and earlier.is_in_place():
        lines = [getattr(edit, "text", None) for edit in earlier.edits]
        if earlier.edits and (done or (text and text.strip() not in lines)):
            raise DebriefError(f"{fix.id} is applied already; take that back first, with `debrief undo {fix.id}`.")
        if earlier.edits or not (done or text):
            return None
    if done:
        at = change.at if done == "now" else parse_moment(done, workspace.settings.zone)
        if at > change.at:
            raise DebriefError(f"--done needs a time that has passed, and {done} has not.")
        return Plan(replace(change, at=at), drafts)
    remedy = fix.remedy if text is None else places.instruction(text.strip(), row.versions or {}, root, False)
    if not remedy:
        what = "is made by hand" if fix.change else "has no known change"
        ways = "Give a line with --text, or record your own change with --done DATE"
        raise DebriefError(f"{fix.id} {what}. {ways}." if text is None else f"{fix.id} has no folder on this machine.")
    if remedy.text is not None and (plain(remedy.text) != remedy.text or not 0 < len(remedy.text) <= _LONGEST_LINE):
        raise DebriefError(f"An instruction must be one line of plain text, of at most {_LONGEST_LINE:,} characters.")
    edits = places.edits_for(remedy, root, drafts)
    places.refuse_unread(remedy, row.runtimes, root, drafts)
    # Whichever change is taken back last deletes a file that the first one made.
    new_files = {edit.file for each in journal.values() for edit in each.edits if edit.is_new_file}
    edits = [replace(edit, is_new_file=True) if edit.file in new_files else edit for edit in edits]
    if earlier:  # What is left of it, in a second file, must still be taken back with it.
        edits += [edit for edit in earlier.edits if edit.place(Drafts())]
    return Plan(replace(change, edits=edits), drafts)


def dismiss(workspace: Workspace, entry_id: str) -> Change:
    """Hides an entry. An applied one keeps its edits, which `undo` still takes back."""
    journal = Journal(workspace.store)
    change = journal.entries().get(entry_id) or _change(*workspace.ask(entries, [entry_id])[0])
    journal.commit(replace(change, is_dismissed=True), Drafts())
    return change


def plan_undo(workspace: Workspace, entry_id: str) -> Plan:
    if not (change := Journal(workspace.store).entries().get(entry_id)):
        raise DebriefError(f"Nothing with the id {entry_id!r} was applied or dismissed.")
    drafts = Drafts()
    for edit in reversed(change.edits):
        edit.undo(drafts)
    return Plan(change, drafts)


def _change(fix: Fix, row: Recurrence) -> Change:
    # Where the change is to do without a program, the sessions that it helps no longer run it.
    is_avoided = row.cause in ("command_not_found", "refused") and not (fix.cure and fix.cure.add)
    activities = [*(row.activities or ()), *["shell"] * is_avoided]
    place = row.repository, row.home, next(iter(row.folders or ()), None)
    least_size = (row.size or 0) * pattern_rules()[row.cause].is_met_above if row.is_pattern else 0
    trouble = Trouble(fix.title, *place, row.cause, row.subject, row.runtimes, row.labels, activities, least_size)
    return Change(str(fix.id), datetime.now(UTC), trouble)
