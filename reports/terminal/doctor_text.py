"""What `doctor` found, for the terminal."""

from agent_debrief.pipeline.store.repair import Loss
from agent_debrief.reports import words
from agent_debrief.reports.diagnosis import Diagnosis, StoreHealth
from agent_debrief.reports.repair import Repair
from agent_debrief.reports.terminal.client_text import show_clients
from agent_debrief.reports.terminal.layout import Terminal

_NAMED_TRANSCRIPTS = 10


def show_diagnosis(terminal: Terminal, diagnosis: Diagnosis) -> None:
    terminal.heading("Settings")
    terminal.line(
        words.plain(diagnosis.settings_path) + ("" if diagnosis.settings_exist else " (absent, so the defaults apply)")
    )
    rules = f"rules {diagnosis.reader_rules}.{diagnosis.query_rules}"
    terminal.line(f"Time zone {diagnosis.timezone}; {rules}; prices from genai-prices {diagnosis.prices}")
    terminal.heading("Roots")
    for root in diagnosis.roots:
        found = f"{words.counted(root.files, 'file')}, {root.bytes / 1e6:,.1f} MB" if root.exists else "not there"
        terminal.line(f"{words.plain(root.path)}: {found}")
    _show_store(terminal, diagnosis.store)
    show_clients(terminal, diagnosis.clients)

    terminal.heading("Unknown record types")
    if diagnosis.unknown_record_types:
        terminal.line("These are passed over. If a new version writes many, its format has moved.")
        rows = (
            (
                each.runtime,
                words.plain(each.runtime_version),
                words.plain(each.record_type),
                f"{each.records:,}",
                f"{each.files:,}",
            )
            for each in diagnosis.unknown_record_types
        )
        terminal.table(["Runtime", "Version", "Type~", "Records>", "Files>"], rows, indent=2)
    else:
        terminal.line("None.")

    terminal.heading("Unpriced models")
    for model in diagnosis.unpriced_models:
        name = words.plain(model.model or "unknown") + ("" if model.speed == "standard" else f" ({model.speed})")
        terminal.line(f"{name}: {words.counted(model.requests, 'request')}, {words.compact(model.tokens)} tokens")
    if any(model.model for model in diagnosis.unpriced_models):
        terminal.line("Give their prices under [prices] in the settings.")
    elif diagnosis.unpriced_models:
        terminal.line("Their transcripts name no model, so they have no price.")
    else:
        terminal.line("None.")

    terminal.heading("Skipped files and lines")
    for problem in diagnosis.recent_problems:
        terminal.line(problem.reason)
        terminal.path(words.place(problem.path, problem.line_number))
    if diagnosis.ingest_problems > len(diagnosis.recent_problems):
        terminal.line(f'All {diagnosis.ingest_problems:,}: debrief sql "FROM ingest_problems"')
    elif not diagnosis.recent_problems:
        terminal.line("None.")


def _show_store(terminal: Terminal, health: StoreHealth) -> None:
    terminal.heading("Store")
    terminal.line(words.plain(health.path))
    for fault in health.faults:
        terminal.line(words.plain(fault), style="bold red")
    if not health.exists and not health.faults:
        terminal.line("Empty; `debrief ingest` fills it.")
    elif health.sessions is not None and health.transcripts is not None:
        size = f"{words.counted(health.files, 'file')}, {health.bytes / 1e6:,.1f} MB"
        terminal.line(f"Format {health.format}, {size}; every part matches its checksum")
        terminal.line(
            f"{words.counted(health.sessions, 'session')} in {words.counted(health.transcripts, 'transcript')}; "
            f"{health.transcripts_without_file:,} of these have no file here"
        )
    if health.leftover_files:
        terminal.line(f"{words.counted(health.leftover_files, 'leftover file')}, which the next ingest clears")


def show_repair(terminal: Terminal, repair: Repair) -> None:
    terminal.heading("Repair")
    if not repair.damaged_files:
        terminal.line("Found nothing to repair.")
        return
    terminal.line(f"Damaged or missing: {words.plain(words.listed(repair.damaged_files))}.")
    if repair.files_read:
        terminal.line(f"Read {words.counted(repair.files_read, 'transcript file')} again.")
    for loss in repair.losses:
        terminal.line(_lost(loss), style="bold red")
    if repair.reviews_kept is not None:
        lost = "an unknown number" if repair.reviews_lost is None else f"{repair.reviews_lost:,}"
        terminal.line(f"Kept {words.counted(repair.reviews_kept, 'review')}, and lost {lost}. Open links have ended.")
    if repair.has_new_pseudonyms:
        terminal.line("The salt was lost, so anonymized bundles and reports get new pseudonyms.")
    if not repair.losses and repair.reviews_kept is None:
        terminal.line("No row was lost.")
    terminal.line("This record and the damaged files are kept, until you delete them, in:")
    terminal.path(words.plain(repair.folder))


def _lost(loss: Loss) -> str:
    if loss.table == "forgotten":
        return "Lost: the list of forgotten work. An ingest or an import may bring that work back; forget it again."
    rows = "an unknown number of rows" if loss.rows is None else words.counted(loss.rows, "row")
    named, others = loss.transcript_ids[:_NAMED_TRANSCRIPTS], loss.transcript_ids[_NAMED_TRANSCRIPTS:]
    whose = [*map(words.plain, named), *([f"{len(others):,} more"] if others else [])]
    text = f"Lost: {rows} of `{loss.table}`" + (f", from {words.listed(whose)}." if whose else ".")
    if loss.table == "transcripts":
        return f"{text} Their calls and requests stay, without a project or a runtime."
    return text
