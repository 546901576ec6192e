"""What `doctor` found and repaired, as a document."""

from collections.abc import Iterator

from agent_debrief.core import words
from agent_debrief.pipeline.store.repair import Loss
from agent_debrief.reports.doctor.diagnosis import PARTS, ClientSetup, Diagnosis, Repair, StoreHealth
from agent_debrief.reports.render.document import (
    Document,
    Heading,
    Items,
    Paragraph,
    Span,
    Table,
    Text,
)

_NAMED_TRANSCRIPTS = 10


def document(found: Diagnosis, repair: Repair | None) -> Document:
    yield Heading("Settings")
    yield Paragraph(found.settings_path + ("" if found.settings_exist else " (absent, so the defaults apply)"))
    rules = f"rules {found.reader_rules}.{found.query_rules}"
    yield Paragraph(f"Time zone {found.timezone}; {rules}; prices from genai-prices {found.prices}")
    yield Heading("Roots")
    yield Items(
        [f"{root.path}: {_size(root.files, root.bytes) if root.exists else 'not there'}" for root in found.roots]
    )
    yield from (Heading("Store"), Items(list(_store(found.store))))
    yield from (Heading("Clients"), Items([line for client in found.clients for line in _client(client)]))

    if found.background_failure:
        yield Paragraph(Span(f"The last ingest in the background failed, on {found.background_failure}", "bad"))

    yield Heading("Unknown record types")
    rows = [
        [each.runtime, words.plain(each.runtime_version), each.record_type, f"{each.records:,}", f"{each.files:,}"]
        for each in found.unknown_record_types
    ]
    yield Paragraph("These are passed over. If a new version writes many, its format has moved." if rows else "None.")
    if rows:
        yield Table(
            ["Runtime", "Version", "Type", "Records", "Files"], rows, names=["Runtime", "Version"], prose=["Type"]
        )

    yield Heading("Unpriced models")
    for model in found.unpriced_models:
        name = (model.model or "unknown") + ("" if model.speed == "standard" else f" ({model.speed})")
        yield Paragraph(f"{name}: {words.counted(model.requests, 'request')}, {words.compact(model.tokens)} tokens")
    if any(model.model for model in found.unpriced_models):
        yield Paragraph("Give their prices under [prices] in the settings.")
    else:
        yield Paragraph("Their transcripts name no model, so they have no price." if found.unpriced_models else "None.")

    yield Heading("Skipped files and lines")
    for problem in found.recent_problems:
        yield Items([problem.reason, Items([Span(words.place(problem.path, problem.line_number), "verbatim")])])
    if found.ingest_problems > len(found.recent_problems):
        yield Paragraph(f'All {found.ingest_problems:,}: debrief sql "FROM ingest_problems"')
    yield Paragraph("" if found.ingest_problems else "None.")
    if repair:
        yield from (
            Heading("Repair"),
            Items(list(_repair(repair)) if repair.damaged_files else ["Found nothing to repair."]),
        )


def _size(files: int, size: int) -> str:
    return f"{words.counted(files, 'file')}, {size / 1e6:,.1f} MB"


def _store(health: StoreHealth) -> Iterator[Text]:
    yield health.path
    yield from (Span(fault, "bad") for fault in health.faults)
    if not health.exists and not health.faults:
        yield "Empty; `debrief ingest` fills it."
    elif health.sessions is not None and health.transcripts is not None:
        held = f"{words.counted(health.sessions, 'session')} in {words.counted(health.transcripts, 'transcript')}"
        yield f"Format {health.format}, {_size(health.files, health.bytes)}; every part matches its checksum"
        yield f"{held}; {health.transcripts_without_file:,} of these had no file here at the last ingest"
    if health.leftover_files:
        yield f"{words.counted(health.leftover_files, 'leftover file')}, which the next ingest clears"


def _client(client: ClientSetup) -> Iterator[Text]:
    places: dict[str, list[str]] = {}
    for each in client.installed:
        place = f"from the plugin, enabled in {each.path}" if each.is_plugin else f"in {each.path}"
        places.setdefault(place, []).append(PARTS[each.part])
    for place, parts in places.items():
        yield f"{client.runtime}: {words.listed(list(dict.fromkeys(parts)))}, {place}"
    if lacking := [name for part, name in PARTS.items() if all(each.part != part for each in client.installed)]:
        state = f"lacks {words.listed(lacking)}" if places else "nothing is installed"
        yield f"{client.runtime}: {state}; `debrief setup` adds what is missing"
    yield from (Span(fault, "warning") for fault in client.faults)


def _repair(repair: Repair) -> Iterator[Text | Items]:
    yield f"Damaged or missing: {words.listed(repair.damaged_files)}."
    if repair.files_read:
        yield f"Read {words.counted(repair.files_read, 'transcript file')} again."
    yield from (Span(_lost(loss), "bad") for loss in repair.losses)
    if repair.reviews_kept is not None:
        lost = "an unknown number" if repair.reviews_lost is None else f"{repair.reviews_lost:,}"
        yield f"Kept {words.counted(repair.reviews_kept, 'review')}, and lost {lost}. Open links have ended."
    if repair.has_new_pseudonyms:
        yield "The salt was lost, so anonymized bundles and reports get new pseudonyms."
    if not repair.losses and repair.reviews_kept is None:
        yield "No row was lost."
    yield "This record and the damaged files are kept, until you delete them, in:"
    yield Items([Span(repair.folder or "", "verbatim")])


def _lost(loss: Loss) -> str:
    if loss.table == "forgotten":
        return "Lost: the list of forgotten work. An ingest or an import may bring that work back; forget it again."
    rows = "an unknown number of rows" if loss.rows is None else words.counted(loss.rows, "row")
    named, others = loss.transcript_ids[:_NAMED_TRANSCRIPTS], loss.transcript_ids[_NAMED_TRANSCRIPTS:]
    whose = [*named, *([f"{len(others):,} more"] if others else [])]
    text = f"Lost: {rows} of `{loss.table}`" + (f", from {words.listed(whose)}." if whose else ".")
    if loss.table == "transcripts":
        return f"{text} Their calls and requests stay, without a project or a runtime."
    return text
