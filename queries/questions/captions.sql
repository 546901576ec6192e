-- What tells each of the `session_ids` from the other sessions of its repository? One row per session.
WITH edits AS (
    SELECT session_id, parse_filename(target) AS file, count(*) AS calls
    FROM stored.calls
    JOIN base.transcripts USING (transcript_id)
    ANTI JOIN (SELECT transcript_id, id AS call_id FROM base.duplicate_rows WHERE kind = 'call') USING (transcript_id, call_id)
    WHERE list_contains(getvariable('session_ids'), session_id) AND category = 'edit' AND lines_added + lines_removed > 0
    GROUP BY ALL
)

SELECT session_id, repository, branches, ended_at, runtime, coalesce(files, []) AS files
FROM questions.places
LEFT JOIN (SELECT session_id, list(file ORDER BY calls DESC, file)[:3] AS files FROM edits WHERE file <> '' GROUP BY ALL) USING (session_id)
WHERE list_contains(getvariable('session_ids'), session_id)
