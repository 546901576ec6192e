"""Takes out of the store's earlier reports the names that the store no longer keeps."""

from agent_debrief.pipeline.anonymizer import Anonymizer
from agent_debrief.pipeline.diagnosis.table import ERROR_PATTERNS
from agent_debrief.pipeline.shell.redaction import redact
from agent_debrief.pipeline.store.command_rules import KeptNames
from agent_debrief.queries.questions.report import session_rows
from agent_debrief.reports.dated import archive, redacting
from agent_debrief.workspace import Workspace

_QUIET_REPORTS = 20  # With more, this takes long enough to say why.


def redact_reports(workspace: Workspace, kept: KeptNames) -> None:
    keeps_commands, store = workspace.settings.keep_commands, workspace.store
    if (reports := len(archive.days_under(store.reports_path))) > _QUIET_REPORTS:
        workspace.listener.tell(f"Redacting the commands in {reports:,} earlier reports, which is needed only once.")
    with workspace.under([]).open(saves=False) as database:
        like = session_rows(database.of_sessions([]))
    words = {word.strip("'\"") for word in kept.words} | kept.programs

    def shown(tool: str, signature: str) -> str:
        if tool in kept.editors or signature == tool:  # An edit's signature is a path.
            return signature
        return redact(signature, words) if keeps_commands else tool

    subjects = kept.programs | {error.subject for error in ERROR_PATTERNS if error.subject}
    rules = redacting.Redaction(
        shown,
        subjects | kept.subjects if keeps_commands else subjects,
        Anonymizer(store.manifest().salt),
        spares_current=keeps_commands,
    )
    for day in redacting.redact_all(store.reports_path, rules, like):
        workspace.listener.tell(f"The report in {day} is damaged or newer, so its commands were left as they are.")
