-- The calls of the sessions in `chosen`, in order, each with its place and marked with what matters about it.
-- Uses: steps.attempts, steps.file_starts, steps.own_calls, steps.repeats, steps.scoped_transcripts
WITH looping AS (
    SELECT transcript_id, call_id, origin
    FROM steps.attempts
    SEMI JOIN (SELECT * FROM steps.repeats WHERE severity = 'problem') USING (transcript_id, action, burst)
    WHERE list_contains(getvariable('chosen'), session_id)
),

calls AS (
    SELECT * FROM steps.own_calls WHERE session_id IN (SELECT unnest(getvariable('chosen')::VARCHAR[]))
)

SELECT
    calls.session_id,
    CASE
        WHEN test_outcome = 'passed' THEN 'green'
        WHEN test_outcome = 'failed' THEN 'red'
        WHEN status IN ('failed', 'refused') THEN status
        WHEN len(changed_kinds) > 0 OR lines_added + lines_removed > 0 THEN 'edit'
        ELSE 'other'
    END AS mark,
    (calls.transcript_id, call_id, origin) IN (SELECT (transcript_id, call_id, origin) FROM looping) AS in_loop,
    calls.transcript_id, call_id, origin, agent.parent_id IS NULL AS is_main, coalesce(file_path, path) AS path,
    line_number - coalesce(lines_before, 0) AS line_number, called_at, tool, category, status, test_outcome, cause, sign,
    target, command, lines_added + lines_removed AS lines
FROM calls
JOIN steps.scoped_transcripts AS agent USING (transcript_id)
ASOF LEFT JOIN steps.file_starts AS file ON file.transcript_id = calls.transcript_id AND line_number > lines_before
ORDER BY calls.session_id, ordered_at, calls.transcript_id
