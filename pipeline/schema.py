"""The stored tables, declared once. Readers fill these records; schemas, merging and sharing follow from them.

`columns.py` explains a declaration. A new column must allow null, which is what older rows hold in it.
"""

from functools import cache
from operator import attrgetter
from typing import Annotated as Column
from typing import Literal, get_args

from msgspec import Struct

from agent_debrief.pipeline.columns import Field, Key, Merge, With, declared_fields
from agent_debrief.pipeline.sharing import (
    CommandText,
    Id,
    Label,
    Model,
    Name,
    PrintedName,
    Private,
    Project,
    Public,
    Repository,
    RuntimeName,
    Share,
    Tool,
    Version,
)

Role = Literal["main", "subagent", "helper"]
# What a run may be read from besides its runtime's own transcript. The earlier in the alphabet tells more.
Form = Literal["atif", "output"]
Category = Literal["shell", "edit", "read", "other"]
Status = Literal["ok", "failed", "refused", "interrupted", "unknown"]
Refuser = Literal["hook", "rule", "approval", "person"]
Verdict = Literal["passed", "failed", "unknown"]
EventKind = Literal[
    "api_failure",
    "hook_failure",
    "hook_run",
    "compaction",
    "clearing",
    "interruption",
    "instructions_cut",
    "listing",
    "use",
]

_WITH_STATUS, _WITH_OUTPUT = With("status"), With("output_tokens")
_WITH_VERDICT = With("test_outcome")


class Transcript(Struct, gc=False):
    """One agent's record of its work."""

    transcript_id: Column[Id, "the session's id for a main agent; made of the runtime's ids for a subagent"]
    runtime: Column[RuntimeName, "the program that wrote it"]
    role: Column[Role, "main, subagent, or helper (warm-up, compaction)"] = "main"
    parent_id: Column[Id | None, "the transcript that started this one", Merge.FIRST] = None
    runtime_version: Column[Version | None, "the last version seen"] = None
    project: Column[Project | None, "the first working directory, a worktree folded into its repository"] = None
    first_at: Column[
        int | None, "the file's first timestamp in line order, which decides who owns a copy", Merge.LEAST
    ] = None
    started_at: Column[int | None, "the earliest message", Merge.LEAST] = None
    ended_at: Column[int | None, "the latest message", Merge.GREATEST] = None
    permission_mode: Column[Public | None, "the most permissive mode seen", With("permission_rank")] = None
    permission_rank: Column[int | None, "orders the runtime's modes; higher permits more", Merge.GREATEST] = None
    copied_calls: Column[int, "calls that the file itself marks as another agent's, which have no rows"] = 0
    size_bytes: Column[int, "the most text ever read from one file of this transcript"] = 0
    bad_lines: Column[int, "lines of that file that could not be read"] = 0
    rules: Column[int, "the version of the reading rules"] = 0
    merged: Column[bool, "whether it holds rows which that file lacks"] = False
    label: Column[Label | None, "the label of the bundle it was imported from", Merge.LEAST_OR_NULL] = None
    remote: Column[Repository | None, "its repository, as host/owner/name"] = None
    is_fork: Column[bool | None, "true if the file says that it goes on from another session"] = None
    pull_requests: Column[Private | None, "the addresses of those that it names, joined by spaces"] = None
    form: Column[Form | None, "atif, or output for what a run printed; null for the runtime's own transcript"] = None
    reward: Column[float | None, "what an eval's verifier gave the trial"] = None
    unrecorded: Column[
        Public | None,
        "which of calls, input, lines, order, output and time it lacks in part, joined by commas",
        Merge.FIRST,
    ] = None
    fingerprint: Column[int | None, "if its id holds a name: what it is recognised by under another id"] = None


class Call(Struct, gc=False):
    """One tool call, with its final result."""

    call_id: Column[Id, "the runtime's id"]
    origin: Column[int, "a checksum of the response that made it, since some providers reuse call ids; 0 if unknown"]
    tool: Column[Tool, "the runtime's name for the tool"]
    category: Column[Category, "shell, edit, read (also waits and polls) or other"]
    line_number: Column[int, "where the call stands in its file"]
    called_at: Column[int | None, "the recorded time"]
    ordered_at: Column[int, "that time, moved up where needed so that it rises in line order"]
    model: Column[Model | None, "the model that made the call"]
    status: Column[Status, "ok, failed, refused, interrupted or unknown"] = "unknown"
    refused_by: Column[Refuser | None, "hook, rule, approval or person", _WITH_STATUS] = None
    test_outcome: Column[Verdict | None, "passed, failed or unknown; null if this is no test run", _WITH_STATUS] = None
    target: Column[Private | None, "the path of an edit, or the name of a command's program"] = None
    action: Column[int | None, "a number shared by the transcript's identical calls; null if it cannot loop"] = None
    command: Column[CommandText | None, "the redacted command, only where it repeats", With("action")] = None
    lines_added: Column[int, "by an edit that landed", _WITH_STATUS] = 0
    lines_removed: Column[int, "by an edit that landed", _WITH_STATUS] = 0
    changed: Column[
        Public | None, "the kinds of file that it changed, joined by commas; null if it changed none", _WITH_STATUS
    ] = None
    provisional: Column[bool, "known only from a script's text; a later record may replace it"] = False
    finished_at: Column[int | None, "when its final result came", _WITH_STATUS] = None
    scratch_lines: Column[int | None, "lines of plans, memory and temporary files", _WITH_STATUS] = None
    edited_files: Column[
        Public | None, "a number for each of its files to which some edit failed, joined by commas"
    ] = None
    edits_instructions: Column[bool | None, "true if it changed a file such as AGENTS.md", _WITH_STATUS] = None
    same_output: Column[bool | None, "whether it printed what the attempt before did, times aside", _WITH_STATUS] = None
    git_step: Column[Public | None, "its git commands whose hooks may run tests, joined by commas", _WITH_STATUS] = None
    via_git_hook: Column[bool | None, "whether its test run was seen only through a git hook", _WITH_VERDICT] = None
    tests_started: Column[bool | None, "for a red run: false if it could not build or start", _WITH_VERDICT] = None
    test_failures: Column[int | None, "for a red run: how many tests failed", _WITH_VERDICT] = None
    failed_tests: Column[Public | None, "a number for each of those tests, joined by commas", _WITH_VERDICT] = None
    cause: Column[Public | None, "why it failed; null if it did not", _WITH_STATUS] = None
    sign: Column[Public | None, "the error pattern that matched", _WITH_STATUS] = None
    subject: Column[Name | None, "the main name that the cause or the refusal is about", _WITH_STATUS] = None
    printed_subject: Column[PrintedName | None, "that name, if only the output holds it", _WITH_STATUS] = None
    starts_agent: Column[bool | None, "true if it started a new subagent, which has a transcript of its own"] = None
    branch: Column[Name | None, "the git branch that it was made on"] = None
    result_bytes: Column[int | None, "the size of the text that the model was given", Merge.GREATEST] = None
    waited_ms: Column[int | None, "how long the agent waited for it", Merge.GREATEST] = None
    approval_ms: Column[int | None, "how long it waited for approval, or seems to have", Merge.GREATEST] = None
    commits: Column[int | None, "the commits that it made, if any", _WITH_STATUS] = None
    other_subjects: Column[PrintedName | None, "any further names of that cause, joined by spaces", _WITH_STATUS] = None
    other_signs: Column[Public | None, "the error pattern for each of those", _WITH_STATUS] = None
    lacks_lines: Column[bool | None, "true if it changed lines whose number is not recorded", _WITH_STATUS] = None
    cure: Column[CommandText | None, "what worked next, as JSON: its shape, the words removed and those added"] = None
    cure_context: Column[CommandText | None, "the command that this cure is about", With("cure")] = None
    asked_to_edit: Column[bool | None, "true if accepting edits would have spared its approval"] = None
    names_written: Column[CommandText | None, "the known names that it wrote into instructions", _WITH_STATUS] = None


class Request(Struct, gc=False):
    """One model request."""

    request_id: Column[Id, "the response's id"]
    origin: Column[int, "a checksum of its first record's id, which tells apart responses that share an id"]
    reuses_id: Column[bool, "whether its id is not unique: an earlier response had it, or a gateway made it up"]
    line_number: Column[int, "its first line"]
    requested_at: Column[int | None, "the recorded time"]
    model: Column[Model | None, "as recorded"]
    speed: Column[Public, "standard, or a tier that is priced differently, such as fast", _WITH_OUTPUT] = "standard"
    input_tokens: Column[int, "uncached input", _WITH_OUTPUT] = 0
    output_tokens: Column[int, "output, reasoning included", Merge.GREATEST] = 0
    cache_read_tokens: Column[int, "input read from the cache", _WITH_OUTPUT] = 0
    cache_write_tokens: Column[int, "input written to the cache", _WITH_OUTPUT] = 0
    cache_write_1h_tokens: Column[int, "the part of those writes kept for an hour", _WITH_OUTPUT] = 0
    web_searches: Column[int, "searches that the provider ran and charges for", _WITH_OUTPUT] = 0
    reported_usd: Column[float | None, "the runtime's own figure for this request", _WITH_OUTPUT] = None
    is_output_final: Column[bool | None, "false if the final output count was never written", Merge.GREATEST] = None
    is_regional: Column[bool | None, "true if it was kept within one region, which may cost more"] = None
    branch: Column[Name | None, "the git branch that it was made on"] = None
    is_aside: Column[bool | None, "true for a billed part of another response, such as an advisor's"] = None
    model_ms: Column[int | None, "the time that went to the model, up to the next request", Merge.GREATEST] = None
    tool_ms: Column[int | None, "the same for tools", Merge.GREATEST] = None
    person_ms: Column[int | None, "the same for the person", Merge.GREATEST] = None
    is_total: Column[bool | None, "true for a run's tokens that the file does not give request by request"] = None
    miss_detail: Column[Public | None, "the reason that the runtime recorded for a miss of the cache"] = None
    follows: Column[Public | None, "a_tool_search, a_skill or a_change_of_tools, if that came just before it"] = None


class Prompt(Struct, gc=False):
    """One prompt from a person. Its text is not kept."""

    prompt_id: Column[Id, "the record's id"]
    line_number: Column[int, "where it stands in its file"]
    ordered_at: Column[int, "its time, on the same clock as the calls"]


class Event(Struct, gc=False):
    """Something that happened outside any tool call."""

    event_id: Column[Id, "the record's id, which is the same in a fork's copy"]
    kind: Column[EventKind, "such as compaction, clearing (of old results), or the listing or the use of a plugin"]
    line_number: Column[int, "where it stands in its file"]
    ordered_at: Column[int, "its time, on the same clock as the calls"]
    detail: Column[Public | None, "the kind of API error or listing, or the event that the hook is for"] = None
    subject: Column[Name | None, "the hook's program, or the plugin or server"] = None
    is_broken: Column[bool | None, "true if the hook did not run to its end; one may also fail on purpose"] = None
    amount: Column[int | None, "the milliseconds of a hook's run, or the bytes of a listing"] = None


class Rollup(Struct, gc=False):
    """A running total of cost that the runtime wrote."""

    line_number: Column[int, "where it stands in its file"]
    total_usd: Column[float, "the total so far"]
    counting_since_at: Column[int | None, "when the total was last zero"]
    last_request_id: Column[Id | None, "the last request before it"]
    resumed_at: Column[int | None, "the first message after it", Merge.FIRST] = None


class File(Struct, gc=False):
    """A file that a transcript was read from."""

    path: Column[Private, "absolute"]
    transcript_id: Column[Id, "a transcript in it"]
    size_bytes: Column[int, "the text read from it"]
    present: Column[bool, "whether it existed at the last ingest"] = True
    lines_before: Column[int | None, "if the transcript lies in several files: the lines of the earlier ones"] = None
    form: Column[Form | None, "as in `transcripts`"] = None


class Problem(Struct, gc=False):
    """A file or line that was skipped."""

    path: Column[Private, "absolute"]
    line_number: Column[int | None, "null for a whole file"]
    reason: Column[Private, "why; never the content"]
    is_unread: Column[bool | None, "true if the file, or all the rest of it, could not be read"] = None


class UnknownRecord(Struct, gc=False):
    """A type of record that a file holds and its reader does not know."""

    path: Column[Private, "absolute"]
    runtime: Column[RuntimeName, "the program that wrote it"]
    runtime_version: Column[Version | None, "its version"]
    record_type: Column[Private, "the type's name"]
    records: Column[int, "how many"]


class Forgotten(Struct, gc=False):
    """Something that `forget` removed and that must not come back."""

    digest: Column[int, "a hash of its id"]


class Reading(Struct):
    """One transcript with its rows. Each list is a stored table, which gains a first column, `transcript_id`."""

    transcript: Transcript
    calls: Column[list[Call], Key(attrgetter("call_id", "origin"), "call_id")] = []
    # A file that lost its first lines gives a request another origin, so that counts only where the id is no help.
    requests: Column[list[Request], Key(lambda row: (row.request_id, row.reuses_id and row.origin), "request_id")] = []
    prompts: Column[list[Prompt], Key(attrgetter("prompt_id"), "prompt_id")] = []
    events: Column[list[Event], Key(attrgetter("event_id"), "event_id")] = []
    rollups: Column[list[Rollup], Key(attrgetter("total_usd", "last_request_id"))] = []


_LISTS = {name: get_args(hint) for name, hint in Reading.__annotations__.items() if name != "transcript"}
KEYS: dict[str, Key] = {name: key for name, (_, key) in _LISTS.items()}
ID_COLUMNS = {name: key.id_column for name, key in KEYS.items() if key.id_column}
ROW_TABLES: dict[str, type[Struct]] = {name: get_args(rows)[0] for name, (rows, _) in _LISTS.items()}
# These are replaced, path by path, whenever a source is read again.
PATH_TABLES: dict[str, type[Struct]] = {"problems": Problem, "unknown_records": UnknownRecord}
# These make up a bundle.
WORK_TABLES: dict[str, type[Struct]] = {"transcripts": Transcript, **ROW_TABLES}
TABLES: dict[str, type[Struct]] = {**WORK_TABLES, **PATH_TABLES, "files": File, "forgotten": Forgotten}


@cache
def fields(table: str) -> tuple[Field, ...]:
    """Returns the columns of a stored table."""
    owner = [Field("transcript_id", "VARCHAR", False, "whose row this is", Share.ID)] if table in ROW_TABLES else []
    return *owner, *own_fields(table)


@cache
def own_fields(table: str) -> tuple[Field, ...]:
    """Returns the columns that a table's record holds."""
    return tuple(declared_fields(TABLES[table]))
