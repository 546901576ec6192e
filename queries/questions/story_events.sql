-- What happened outside any call. One row per event, with its place. On one line, a failure comes first, then the largest.
SELECT
    events.transcript_id, event_id, parent_id IS NULL AS is_main, path, line_number - lines_before AS line_number,
    known_time(ordered_at) AS happened_at, kind, detail, subject, amount
FROM base.own_events AS events
JOIN base.transcripts USING (transcript_id)
ASOF JOIN questions.files ON files.transcript_id = events.transcript_id AND line_number > after_line
WHERE kind <> 'use'
ORDER BY path, line_number, amount DESC NULLS FIRST
